"""Which of a notebook's tasks a text points to: by its labels, its words or where it stands."""

import math
import re
from collections import Counter
from functools import cache, cached_property
from itertools import islice

from regretkit.reading.layout import Layout, Slot
from regretkit.reading.prose import words

_ASKS = (
    "q|qn|ques|question|prob|problem|ans|answer|task|frage|aufgabe|antwort|pregunta|respuesta"
    "|réponse|questão|pergunta|domanda|vraag|fråga|pytanie|вопрос|задача|soru|câu"
)
_LABEL = re.compile(
    rf"(?:(?<![^\W_])(?:{_ASKS})s?|问题|問題?|题|第|문제|질문)[ .#-]{{0,2}}"
    r"(?P<numbers>\d\d?(?!\d)(?:\W{0,2}(?:[-–,&+]|and|to) ?q?\d\d?(?!\d)){0,9})",
    re.IGNORECASE,
)
_NUMBERED_LINE = re.compile(
    r"^[#*_> (]{0,6}(\d\d?)(?:(?P<part>[ .]?\(?[a-e][).:])|[.):](?!\d))", re.M
)
_RANGE = re.compile(r"(\d+)(?: ?(?:[-–]|to) ?q?(\d+))?", re.IGNORECASE)
_OPENS_A_SENTENCE = re.compile(
    r"(?:^|[\n.;!?(])\W*(?:(?!(?:by|from|in|as|using|see|like|of|with)\b)\w+\W+){0,3}$", re.I
)
_VERB = re.compile(r"(?: ?\([a-e]\))? (?:(?:give|show|say|tell|bound|use)s?|gave|showed)\b")
_LEAST_ECHO, _CLEARLY = 2, 2  # the latter, as a factor, to take a text from where it stands
_MOST_PARAGRAPHS = _MOST_LABELS = 200
_NEAR = 3  # released cells


class Questions:
    """The tasks of one released notebook that a person marks."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.places = {
            slot.grade_id: at for at, slot in enumerate(layout.slots) if _is_question(slot)
        }
        self._by_number: dict[int, list[str]] = {}
        self._titles = {}
        for ordinal, (name, at) in enumerate(self.places.items(), start=1):
            title = layout.title(layout.slots[at])
            given = re.match(r"\D{0,20}(\d+)", title)
            self._by_number.setdefault(int(given[1]) if given else ordinal, []).append(name)
            self._titles[name] = " ".join(words(title.rpartition(":")[2]))

    def asked_at(self, name: str) -> int:
        """An nbgrader task is asked in its own cell, and any other question in the one above."""
        at = self.places[name]
        return max(at - 1, 0) if self._layout.slots[at].role == "written" else at

    def title(self, name: str) -> str:
        return self._layout.title(self._layout.slots[self.places[name]]).partition(":")[0]

    def named_in(self, text: str, in_passing: bool = True) -> set[str]:
        """Without `in_passing`, only where it seems to start on that question."""
        numbers, headings = set[int](), {" ".join(words(line)) for line in text.split("\n")}
        for label in islice(_LABEL.finditer(text), _MOST_LABELS):
            if in_passing or _starts_on_it(label):
                for first, last in _RANGE.findall(label["numbers"]):
                    numbers.update(range(int(first), int(last or first) + 1))
        numbers |= {int(m[1]) for m in _NUMBERED_LINE.finditer(text) if in_passing or m["part"]}
        named = {name for number in numbers for name in self._by_number.get(number, [])}
        named |= {name for name, title in self._titles.items() if title and title in headings}
        return named | {name for name in self.places if "_" in name and name in text}

    def opened_by(self, text: str) -> set[str]:
        """Those that its first line names."""
        return self.named_in(text.strip().partition("\n")[0][:80], in_passing=False)

    def echoed_in(self, text: str, rather_than: str = "") -> set[str]:
        """The question that it echoes most, if it clearly does; and so for each paragraph."""
        found = set()
        for echo in map(self._echo, [text, *text.split("\n\n", _MOST_PARAGRAPHS)]):
            least = max(_LEAST_ECHO, *echo.values(), _CLEARLY * echo.get(rather_than, 0))
            found |= {name for name in echo if echo[name] >= least}
        return found

    def _echo(self, text: str) -> dict[str, float]:
        """How much it uses the rarer words of each question."""
        used = set(words(text))
        return {n: sum(each[w] for w in each.keys() & used) for n, each in self._weights.items()}

    @cached_property
    def _weights(self) -> dict[str, dict[str, float]]:
        """By question and word: tf-idf, over the notebook's text cells."""
        slots, weights = self._layout.slots, {}
        texts = [set(words(slot.source)) if slot.kind == "markdown" else set() for slot in slots]
        uses, count = Counter(word for text in texts for word in text), sum(map(bool, texts))
        for name in self.places:
            rarity = {
                word: math.log(count / uses[word]) ** 2 for word in texts[self.asked_at(name)]
            }
            length = math.sqrt(sum(rarity.values())) or 1
            weights[name] = {word: value / length for word, value in rarity.items()}
        return weights

    def touching(self, above: int) -> set[str]:
        """`above` is the released cell that a student's cell follows, or is."""
        return {n for n, at in self.places.items() if self.asked_at(n) <= above <= at}

    def near(self, above: int) -> set[str]:
        places = self.places.items()
        return {n for n, at in places if self.asked_at(n) - _NEAR <= above < at + _NEAR}

    def is_at_an_end(self, above: int) -> bool:
        """Whether it is above the set-up, or below the last task."""
        slots = enumerate(self._layout.slots)
        worked = [at for at, slot in slots if slot.role != "provided"]
        return not worked or not worked[0] <= above <= worked[-1]

    def either_side(self, above: int) -> set[str]:
        before = [name for name, at in self.places.items() if at <= above]
        return {*before[-1:], *list(self.places)[len(before) :][:1]}


def _starts_on_it(label: re.Match[str]) -> bool:
    """As in "For Q3, ...", and not in "By Question 3, ..." or "Question 3 gives ..."."""
    before = label.string[max(label.start() - 60, 0) : label.start()]
    after = label.string[label.end() : label.end() + 20]
    is_the_subject = label[0].lower().startswith("question") and _VERB.match(after)
    return after[:1] == ":" or bool(_OPENS_A_SENTENCE.search(before) and not is_the_subject)


def _is_question(slot: Slot) -> bool:
    return slot.role in ("written", "task")


questions_of = cache(Questions)  # the same for the whole class
