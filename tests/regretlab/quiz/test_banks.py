"""The banks, as Moodle and Canvas read them. Each stand-in has the habits of the real importer."""

import html
import re
from decimal import Decimal
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import pytest

from regretlab.pages.templating import render
from regretlab.questions.quizzed import Edit, Quizzed
from regretlab.quiz.forms import _for_canvas
from regretlab.quiz.papers import Quiz

CODE = r"""def f(n, y):
    a = range(n) if y < 2 & n else b[c[0]]>2  # é δ 𝔼 _______ 8-)
    s = "$$x$$ \(y\) \[z\] {} [[1]] &lt; <b> \\r\\n @@PLUGINFILE@@/a"
    return {"\(": g(y), 1: 2}"""
GIVEN = "n = 3\n  y = [[1]]"
TEXT = r"""Is `range(n)` $a \quad b$, or $\{x < y\}$ `\(`?

| arm | mean |
|---|---|
| 1 | $\mu$ |"""
EDITS = [Edit(2, 8, 13, "len"), Edit(4, 18, 19, "h"), Edit(2, 22, 23, "<=")]


class Imported(NamedTuple):
    text: str  # HTML, as a student gets it
    options: list  # each one's HTML and mark
    accepts: object  # whether a typed number earns the point


def from_moodle(quiz):
    categories = {}
    for question in moodle_tree(render("quiz/moodle.xml", quiz=quiz)):
        if question.get("type") == "category":
            assert question.findtext("category/text").startswith("$course$/top/")
            variants = categories.setdefault(question.findtext("category/text"), [])
        else:
            variants.append(moodle_question(question))
    return list(categories.values())


def moodle_tree(xml):
    """Text comes in pieces, cut at each escaped sign, and a piece that is all space is lost."""
    tree, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = lambda piece: piece.strip() and tree.data(piece)
    parser.StartCdataSectionHandler = lambda: setattr(parser, "buffer_text", True)
    parser.EndCdataSectionHandler = lambda: setattr(parser, "buffer_text", False)
    parser.Parse(xml.encode(), True)
    return tree.close()


def moodle_question(question):
    assert float(question.findtext("defaultgrade")) == 1
    assert not [each.tag for each in question.iter() if re.search("feedback|hint", each.tag)]
    text, answers = moodle_shows(question.find("questiontext")), question.findall("answer")
    if question.get("type") == "multichoice":
        assert question.findtext("single") == "true"
        options = [(moodle_shows(each), float(each.get("fraction")) / 100) for each in answers]
        return Imported(text, options, None)
    assert question.get("type") == "numerical"
    [answer] = answers
    assert answer.get("fraction") == "100"
    right, margin = float(answer.findtext("text")), float(answer.findtext("tolerance"))
    margin += 1e-14 * max(margin, abs(right), 1e-14)
    text = re.sub("_{5,}", "<input>", text, count=1)
    return Imported(text, [], lambda typed: right - margin <= float(typed) <= right + margin)


def moodle_shows(element):
    """What the filters of a new site do."""
    assert element.get("format") == "html"
    text = element.findtext("text").replace("@@PLUGINFILE@@/", "pluginfile.php/")
    if re.search(r"\\[(\[]|\$\$", text):
        text = re.sub(r"\{[^}]+\}", lambda braces: braces[0].replace("<", "&lt;"), text)
    if not re.fullmatch("<nolink>.*</nolink>", text, re.DOTALL):
        text = re.sub(r"\barm\b", "<a>arm</a>", text)  # as if an activity had that name
    runs = re.split(r"(<pre>.*?</pre>)", re.sub("</?nolink>", "", text), flags=re.DOTALL)
    runs[::2] = [re.sub(r"\([nyh]\)|:-?[()]|8-\)", "<img>", run) for run in runs[::2]]
    return "".join(runs)


def canvas_package(quiz):
    """The assessment and its settings, which count only in a folder named by its identifier."""
    with ZipFile(BytesIO(_for_canvas(quiz))) as package:
        files = {name: ElementTree.fromstring(package.read(name)) for name in package.namelist()}
    for element in (each for root in files.values() for each in root.iter()):
        element.tag = element.tag.rpartition("}")[2]
    listed = {
        resource.get("type").rpartition("/")[2]: resource.find("file").get("href")
        for resource in files["imsmanifest.xml"].iter("resource")
    }
    assessment = files[listed["imsqti_xmlv1p2"]].find("assessment")
    settings = listed["learning-application-resource"]
    assert settings == assessment.get("ident") + "/assessment_meta.xml"
    return assessment, {each.tag: each.text for each in files[settings]}


def from_canvas(quiz):
    assessment, _ = canvas_package(quiz)
    names = [each.get("ident") for each in assessment.iter() if each.tag in ("section", "item")]
    assert len(set(names)) == len(names)  # or one would replace another
    groups = assessment.findall("section/section")
    for group in groups:
        assert group.findtext("selection_ordering/selection/selection_number") == "1"
        assert float(group.findtext(".//selection_extension/points_per_item")) == 1
    return [[canvas_question(item) for item in group.findall("item")] for group in groups]


def canvas_question(item):
    fields = {each[0].text: each[1].text for each in item.iter("qtimetadatafield")}
    assert float(fields["points_possible"]) == 1 and item.find("itemfeedback") is None
    text, conditions = canvas_shows(item.find("presentation")), list(item.iter("conditionvar"))
    assert [float(each.text) for each in item.iter("setvar")] == [100] * len(conditions)
    if fields["question_type"] == "multiple_choice_question":
        right = [each.findtext("varequal") for each in conditions]
        labels = item.iter("response_label")
        return Imported(text, [(canvas_shows(x), x.get("ident") in right) for x in labels], None)
    assert fields["question_type"] == "numerical_question"
    answers = list(map(canvas_answer, conditions))

    def accepts(typed):
        if not any(has_precision for has_precision, _ in answers):
            typed = f"{float(typed):.4f}"  # the page does this as the student leaves the box
        return any(matches(Decimal(typed)) for _, matches in answers)

    return Imported(text, [], accepts)


def canvas_answer(condition):
    """Whether it is of the kind "with precision", and what it matches."""
    if condition.find("or") is None:
        start, end = (Decimal(condition.findtext(tag)) for tag in ("vargte", "varlte"))
        return False, lambda typed: start <= typed <= end
    written = [condition.findtext(f"or//{tag}") for tag in ("vargt", "varequal", "varlte")]
    low, middle, high = map(Decimal, written)
    unit = (high - low).normalize()
    are_halves = all(bound.endswith("5") for bound in written[::2])
    if not (are_halves and middle - low == high - middle and unit.as_tuple().digits == (1,)):
        return False, lambda typed: abs(typed - middle) <= high - middle
    if not middle:
        return True, lambda typed: not typed
    return True, lambda typed: int(typed / unit) == middle / unit  # it cuts, and doesn't round


def canvas_shows(element):
    text = element.find("material/mattext")
    assert text.get("texttype") == "text/html" and not len(text)
    return re.sub(r"<mspace [^>]*>", "<mspace>", text.text)


@pytest.fixture(params=[from_moodle, from_canvas])
def read(request):
    def read(*banks):
        asked = [f"ps{number}/same_name" for number in range(len(banks))]
        return request.param(Quiz("week_3", ["ps1"], asked, banks=list(banks)))

    return read


def within(tag, page):
    """The text in each element of that kind."""
    found = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", page, re.DOTALL)
    return [html.unescape(re.sub("<[^>]*>", "", each)) for each in found]


def test_each_question_is_a_group_of_its_variants(read):
    banks = [[Quizzed(text=f"{n} of {size}") for n in range(size)] for size in (3, 1, 12)]
    texts = [[within("p", each.text)[0] for each in group] for group in read(*banks)]
    assert texts == [[each.text for each in bank] for bank in banks]


def test_only_the_right_option_earns_the_point(read):
    [group] = read([Quizzed(options=["0", "1", "True"], right=at) for at in range(3)])
    marks = [[mark for _, mark in each.options] for each in group]
    assert marks == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("right", "tolerance", "accepted", "refused"),
    [
        (0, 0.01, "0 0.0 -0", "0.00001 -0.00001 1"),
        (-2.5, 0.01, "-2.5 -2.525 -2.475", "2.5 -2.526 -2.474"),
        (3, 0, "3 3.0", "3.00001 2.99999 -3"),
        (0.1 + 0.2, 0, "0.3", "0.30001"),
        (1 / 3, 0.01, "0.33 0.333 0.3366", "0.3 0.34"),
        (0.00125, 0.01, "0.00125 0.0012375 0.0012625", "0.0012 0.0013"),
        (2e-6, 0.01, "0.000002 2e-6 2.02e-6", "0 0.0000021"),
        (-2e-7, 0, "-2e-7", "0 2e-7 -2.1e-7"),
        (4.6e8, 0.01, "460000000 4.6e8 455400000", "455399999 464600001"),
        (1e15, 0.01, "1e15 1010000000000000", "1.011e15 9.89e14"),
        (1e22, 0.01, "1e22", "1.02e22"),
        (1234567890123, 0, "1234567890123", "1234567890120 1234567890124"),
    ],
)
def test_a_number_is_right_within_its_tolerance(read, right, tolerance, accepted, refused):
    [[question]] = read([Quizzed(right=right, tolerance=tolerance)])
    assert list(filter(question.accepts, f"{accepted} {refused}".split())) == accepted.split()


@pytest.mark.parametrize("edits", [[], EDITS])
def test_code_is_shown_as_written(read, edits):
    [[question]] = read([Quizzed(code=CODE, given=GIVEN, edits=edits)])
    numbered = "\n".join(f" {n}  {line}" for n, line in enumerate(CODE.split("\n"), start=1))
    assert within("pre", question.text) == [numbered, GIVEN]


def test_an_edit_keeps_its_line_and_its_marked_word(read):
    [[question]] = read([Quizzed(code=CODE, edits=EDITS)])
    for (option, _), edit in zip(question.options, EDITS, strict=True):
        assert within("b", option) == [edit.word]
        assert within("code", option)[0].strip("…") in edit.applied_to(CODE)


def test_formulas_and_tables_survive(read):
    [[question]] = read([Quizzed(text=TEXT, options=[r"$\{a\}$ `f(n) \(`", "x < y"])])
    assert within("math", question.text) == ["ab", "{x<y}", "μ"]
    assert within("code", question.text) == ["range(n)", r"\("]
    assert within("th", question.text) == ["arm", "mean"]
    assert 'width="1em"' in question.text and "<a>" not in question.text
    assert "cellpadding" in question.text  # no style sheet parts the columns there
    options = [within("p", f"<p>{option}</p>")[0] for option, _ in question.options]
    assert options == [r"{a} f(n) \(", "x < y"]


def test_canvas_keeps_the_quiz_unpublished_and_the_key_hidden():
    _, settings = canvas_package(Quiz("q", ["ps1"], ["ps1/a"] * 2, banks=[[Quizzed()]] * 2))
    assert settings["available"] == settings["show_correct_answers"] == "false"
    assert settings["hide_results"] == "always"
    assert (settings["allowed_attempts"], settings["points_possible"]) == ("1", "2")
