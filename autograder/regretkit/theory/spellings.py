"""Split a text into tokens, which are the same for each way in which people type a thing."""

import re
import unicodedata

_SPELLINGS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("×∗⊙∘", "*"),
    **dict.fromkeys("⋅∙•", "·"),
    **dict.fromkeys("∑Σ", " sum "),
    **{"∞": "inf", "⊤": "T"},
    **dict.fromkeys("\u200b\ufeff\u2061", ""),
    **{"÷": "/", "⁄": "/", "∥": "‖", "√": " sqrt ", "𝟙": " ones ", "ᵀ": ".T", "…": "..."},
    **{"½": "(1/2)", "¼": "(1/4)", "¾": "(3/4)", "⅓": "(1/3)", "∆": "Δ"},
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\blinalg\.norm\b", "linalg.norm2"),
        (r"\b(?:np|numpy|math)\.(?:linalg\.)?", ""),
        (r"\\\s*$", ""),
        (r"\|\|", "‖"),
        (r"(?<=‖)(?:inf|_inf\b)", ""),
        (r"\^\*", "_star"),
        (r"\^", "**"),
        ("\u0302", "_hat "),
        ("[\u0304\u0305]", "_bar "),
        ("\u0303", "_tilde "),
        (r" +(?=_)|(?<=_) +", ""),
        ("==", "="),
        ("=<", "<="),
    )
]
_TOKEN = re.compile(
    r"(?:\d[\d_]*(?:\.[\d_]*)?|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z]\w*|_[12]|\.{3}|\*\*|//|[<>]=|\S",
    re.ASCII,
)


def tokens_of(text: str) -> list[str]:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"**({raised[0]})", text)
    text = re.sub("[₀-₉]+", lambda lowered: f"_{lowered[0]} ", text)
    for _ in range(2):  # a raised minus comes out of the first round as a long one
        text = unicodedata.normalize("NFKD", text.translate(str.maketrans(_SPELLINGS)))
    text = re.sub("[Α-ΡΣ-Ωα-ω]", _spelt_out, text)
    text = re.sub(" (?=[\u0300-\u036f])", "", " ".join(text.split()))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)


def _spelt_out(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")
    return f" {name.title() if letter[0].isupper() else name} "
