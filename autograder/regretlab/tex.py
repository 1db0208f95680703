"""TeX as people type it in Jupyter, turned into MathML, which a browser sets without script."""

import html
import re
from collections.abc import Callable

from math_core import LatexError, LatexToMathML

_LONGEST = 4000  # characters; the converter recurses on nested groups
_NARROW = 60  # characters. A longer formula may need scrolling, so the keyboard can reach it.
_GROUP = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+"
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varpi varrho varsigma varphi"
)
# What MathJax, which Jupyter uses, accepts and the converter does not. Names may share a line.
_SAME_AS = {
    "mathbbm mathds symbb": r"\mathbb{#1}",
    "pmb mathbfit symbfit": r"\boldsymbol{#1}",
    "mathup symup symrm": r"\mathrm{#1}",
    "mathbfup symbfup mathbfsf": r"\mathbf{#1}",
    "symit": r"\mathit{#1}",
    "symcal": r"\mathcal{#1}",
    "symscr": r"\mathscr{#1}",
    "symfrak": r"\mathfrak{#1}",
    "symsf mathsfit mathsfup": r"\mathsf{#1}",
    "symtt": r"\mathtt{#1}",
    "mathbfcal mathbfscr symbfcal": r"\boldsymbol{\mathcal{#1}}",
    "substack crampedsubstack": r"\begin{subarray}{c}#1\end{subarray}",
    "cancelto": r"{\cancel{#2}}^{#1}",
    "sout": r"\cancel{#1}",
    "bbox Aboxed": r"\boxed{#1}",
    "colorbox": r"\boxed{\text{#2}}",
    "fcolorbox": r"\boxed{\text{#3}}",
    "mathnormal smash vcenter mathclap mathllap mathrlap llap rlap shoveleft shoveright": "{#1}",
    "href class style cssId": "{#2}",
    "mathtip texttip": r"{#1}\vphantom{#2}",
    "stackbin": r"\mathbin{\overset{#1}{#2}}",
    "overunderset": r"\overset{#1}{\underset{#2}{#3}}",
    "sideset": r"{}#1#3{}#2",
    "splitfrac splitdfrac": r"\begin{gathered}#1\\#2\end{gathered}",
    "ketbra Ketbra": r"|#1\rangle\langle#2|",
    "xlongrightarrow": r"\xrightarrow{#1}",
    "xlongleftarrow": r"\xleftarrow{#1}",
    "xLongrightarrow": r"\xRightarrow{#1}",
    "xLongleftarrow": r"\xLeftarrow{#1}",
    "dotsc dotso textellipsis": r"\ldots",
    "dotsb dotsm dotsi": r"\cdots",
    "centerdot": r"\cdot",
    "smallsetminus": r"\setminus",
    "thicksim": r"\sim",
    "thickapprox": r"\approx",
    "varpropto": r"\propto",
    "shortmid": r"\mid",
    "nshortmid": r"\nmid",
    "shortparallel": r"\parallel",
    "nshortparallel": r"\nparallel",
    "intop smallint": r"\int",
    "varliminf": r"\liminf",
    "varlimsup": r"\limsup",
    "vcentercolon ordinarycolon": ":",
    "textdegree": "°",
    "textdollar": r"\$",
    "TeX": r"\text{TeX}",
    "LaTeX": r"\text{LaTeX}",
    "hfill hfil hfilll": r"\quad",
    "strut allowbreak nobreak MoveEqLeft": "{}",
    **{f"up{name}": f"\\mathrm{{\\{name}}}" for name in _GREEK.split()},
}
_MACROS = {name: body for names, body in _SAME_AS.items() for name in names.split()}
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\\\\\[-?[\d.]+ ?[a-z]{2}\]|\\(?:cr|newline)(?![a-zA-Z])", r"\\\\"),
    (r"\\tag\*?\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"\\(?:label|require)\{[^{}]*\}|\\(?:nonumber|notag)", ""),
    (
        r"\\(?:[tT]iny|scriptsize|footnotesize|small|normalsize|[lL]arge|LARGE|[hH]uge)(?![a-zA-Z])",
        "",
    ),
    (r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}", ""),
    (r"\\(begin|end)\{(?:align|flalign|split)\*?\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{x*align(?:ed)?at\*?\}(?:\{\d\})?", r"\\\1{aligned}"),
    (r"\\(begin|end)\{(?:gather|multlined?|[lr]gathered)\*?\}", r"\\\1{gathered}"),
    (r"\\(begin|end)\{([pbBvV]?)(?:small)?matrix\*?\}(?:\[[lcr]\])?", r"\\\1{\2matrix}"),
    (r"\\begin\{eqnarray\*?\}", r"\\begin{darray}{rcl}"),
    (r"\\end\{eqnarray\*?\}", r"\\end{darray}"),
    (rf"\\(p?matrix)\s*\{{({_GROUP})\}}", r"\\begin{\1}\2\\end{\1}"),
    (rf"\\array\s*\{{({_GROUP})\}}", r"\\begin{matrix}\1\\end{matrix}"),
    (rf"\\eqalign(?:no)?\s*\{{({_GROUP})\}}", r"\\begin{aligned}\1\\end{aligned}"),
    (rf"\\displaylines\s*\{{({_GROUP})\}}", r"\\begin{gathered}\1\\end{gathered}"),
    (rf"\\root\s*(\w+|\{{{_GROUP}\}})\s*\\of(?![a-zA-Z])", r"\\sqrt[\1]"),
    (rf"\\buildrel\b({_GROUP[:-1]}?)\\over\b", r"\\overset{\1}"),
    (r"\\enclose\{[^{}]{0,99}(?:strike|arrow)[^{}]{0,99}\}(?:\[[^\]]{0,99}\])?", r"\\cancel"),
    (r"\\enclose\{[^{}]*\}(?:\[[^\]]{0,99}\])?|\\bbox\[[^\]]{0,99}\]", r"\\boxed"),
    (r"\\(smash|[bx]?cancel)\[[^\]]{0,99}\]", r"\\\1"),
    (r"\\(left|right|[bB]igg?[lr]?)\s*<", r"\\\1\\langle "),
    (r"\\(left|right|[bB]igg?[lr]?)\s*>", r"\\\1\\rangle "),
    (
        rf"\\mathop\s*\{{({_GROUP})\}}\s*\\limits\s*_\s*(\{{{_GROUP}\}}|\\[a-zA-Z]+|\w)",
        r"\\mathop{\\underset{\2}{\1}}",
    ),
    (r"\\operatorname(\*?)\{\\(?:mathrm|rm)\b", r"\\operatorname\1{"),
    (r"\\operatorname\*?(?=\{\\math(?:bb|cal|bf))", r"\\mathop"),
    (r"\\centernot", r"\\not"),
    (r"\\not\s*\\implies", r"\\nRightarrow "),
    (r"\\not\s*\\iff", r"\\nLeftrightarrow "),
    (r"(\\(?:text)?color)\{#[0-9a-fA-F]{3,6}\}", r"\1{gray}"),
    (r"@\{[^{}]{0,9}\}|(?<=\\begin\{aligned\})\[[tbc]\]", ""),
    (r"\\unicode\{x([0-9A-Fa-f]{2,5})\}", lambda code: _character(code[1])),
    (r"\\verb(\W)(.{0,200}?)\1", lambda verb: f"\\texttt{{{_as_words(verb[2])}}}"),
    (r"\\hspace\*", r"\\hspace"),
    (r"\\mspace\{[^{}]*\}", r"\\,"),
    (r"\\(?:eq)?ref\{([^{}]*)\}", r"\\text{(\1)}"),
    (r"\\(?:[mh]box|textnormal|textup)\b", r"\\text"),
    (rf"\\fbox\{{({_GROUP})\}}", r"\\boxed{\\text{\1}}"),
]
# The second column of these is text.
_CASES = re.compile(
    rf"\\cases\s*\{{({_GROUP})\}}|\\begin\{{d?cases\*\}}(.*?)\\end\{{d?cases\*\}}", re.DOTALL
)
_CONDITION = re.compile(r"&(?!\s*\\text)(.*?)(?=\\\\|\Z)", re.DOTALL)
_TEXT = re.compile(rf"\\(?P<font>text(?:bf|it|rm|sf|tt)?)\s*\{{(?P<words>{_GROUP})\}}")
_PAIRED = re.compile(
    r"\\DeclarePairedDelimiters?\{?(\\[a-zA-Z]+)\}?\{([^{}]{1,20})\}\{([^{}]{1,20})\}"
)
_DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|def|DeclareMathOperator\*?)\s?\{?\\(?P<name>[a-zA-Z]+)\}?"
    r"(?:\[\d\]|(?:#\d)*)\s?\{(?P<body>(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,40}\}){0,40}\}){0,80})\}"
)
_DEFINES = re.compile(r"\\(?:[gex]?def|let|futurelet|(?:re|new|provide)+command)(?![a-zA-Z])")


class Typesetter:
    """For one text, since a formula may use the commands that an earlier one defined."""

    def __init__(self) -> None:
        self._own: dict[str, str] = {}
        self._converter: LatexToMathML | None = None

    def html(self, tex: str, display: bool) -> str:
        """A formula that cannot be set is shown as typed."""
        try:
            mathml = self._mathml(tex, display) if len(tex) <= _LONGEST else None
        except LatexError:
            mathml = None
        shown = f"<code>{html.escape(tex)}</code>" if mathml is None else mathml
        stop = ' tabindex="0"' if len(tex) > _NARROW else ""
        return f'<span class="{"display" if display else "formula"}"{stop}>{shown}</span>'

    def _mathml(self, tex: str, display: bool) -> str | None:
        tex = _PAIRED.sub(r"\\newcommand{\1}[1]{\\left\2 #1\\right\3}", tex)
        tex = _DEFINITION.sub(self._define, tex)
        if _DEFINES.search(tex):
            return None
        for pattern, replacement in _REWRITES:
            tex = re.sub(pattern, replacement, tex)
        tex = _TEXT.sub(_without_inner_maths, _CASES.sub(_as_cases, tex))
        if "\\\\" in tex and "\\begin" not in tex and "\\substack" not in tex:
            tex = f"\\begin{{gathered}}{tex}\n\\end{{gathered}}"
        self._converter = self._converter or LatexToMathML(
            macros=_MACROS | self._own,
            ignore_unknown_commands=True,
            allow_unreliable_rendering=True,
            fancy_error=False,
        )
        return self._converter.convert_with_local_state(tex, displaystyle=display)

    def _define(self, match: re.Match[str]) -> str:
        """A command that repeats an argument or calls a new one could fill the memory."""
        name, body = match["name"], match["body"]
        if match["how"].startswith("Declare"):
            body = f"\\operatorname{'*' * match['how'].endswith('*')}{{{body}}}"
        own = {**self._own, name: body}
        arguments = re.findall(r"#\d", body)
        called = set(re.findall(r"\\([a-zA-Z]+)", " ".join(own.values())))
        if len(set(arguments)) < len(arguments) or called & own.keys() or _DEFINES.search(body):
            return match[0]
        if len(own) > 50 or len(body) > 200:
            return match[0]
        LatexToMathML(macros={name: body}, ignore_unknown_commands=True)  # raises if it is broken
        self._own, self._converter = own, None
        return ""


def _character(code: str) -> str:
    character = chr(int(code, 16))
    return character if character.isprintable() and not character.isascii() else "?"


def _as_words(text: str) -> str:
    """The converter refuses these signs in text, and drops a space after an escaped one."""
    return re.sub(r"\\?([#%&_])( ?)", lambda sign: f"\\{sign[1]}{'~' * len(sign[2])}", text)


def _as_cases(match: re.Match[str]) -> str:
    rows = _CONDITION.sub(r"&\\text{\1}", match[1] or match[2] or "")
    return f"\\begin{{cases}}{rows}\\end{{cases}}"


def _without_inner_maths(match: re.Match[str]) -> str:
    r"""\text{if $x>0$} as \text{if }{x>0}."""
    parts = enumerate(re.split(r"(?<!\\)\$|\\[()]", match["words"]))
    font = match["font"]
    pieces = [part if n % 2 else f"\\{font}{{{_as_words(part)}}}" for n, part in parts if part]
    return pieces[0] if len(pieces) == 1 else f"{{{' '.join(pieces)}}}"
