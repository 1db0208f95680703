"""The rubrics that one question has had, and which of their items each line of today's is.

A line is an earlier item only if it has that item's words, or a person has said that it is.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from regretlab.files import digest
from regretlab.record.decisions import Item, Itemised, Marked, Revised
from regretlab.record.rubric import Rubric

_Wording = tuple[str, str]  # an item's text, and the key of the item that it is a part of


@dataclass
class Editions:
    """Both lists are oldest first."""

    logged: list[Itemised] = field(default_factory=list)
    revisions: list[Revised] = field(default_factory=list)

    @cached_property
    def became(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in self.logged:
            found = _joined(found, each.became)
        return found

    @cached_property
    def rubrics(self) -> list[Rubric]:
        """With today's keys."""
        return [
            Rubric(each.out_of, _rekeyed(each.items, self.became), number, self.became)
            for number, each in enumerate(self.logged, 1)
        ]

    def followed(self, mark: Marked) -> Marked:
        """The mark under the last rubric that a person has applied to it."""
        for each in reversed(self.revisions):
            if each.edition > mark.edition and (not each.only or mark.owner in each.only):
                rubric = self.rubrics[each.edition - 1]
                if rubric.items:
                    return rubric.follow(mark)
        return mark

    def identified(self, lines: list[Item], most: float, said: dict[str, str]) -> Rubric:
        """The rubric of these lines. `said` has the new keys of items that are being reworded."""
        became = _joined(self.became, said)
        past = [_by_wording(_rekeyed(each.items, became)) for each in reversed(self.logged)]
        used = {item.key for each in self.logged for item in each.items} | became.keys()
        items = _with_new_keys(lines, used)
        wholes = [n for n, line in enumerate(lines) if line.parent is None]
        parts = [n for n, line in enumerate(lines) if line.parent is not None]
        taken: set[str] = set()
        for places in (wholes, parts):  # a partial credit is known by its item
            for earlier in past:
                places = _recognise(items, places, earlier, taken)
        return Rubric(most, items, len(self.logged), became)


def _recognise(
    items: list[Item], places: list[int], earlier: dict[_Wording, list[Item]], taken: set[str]
) -> list[int]:
    """Give these items the keys that they had in an earlier rubric. Returns those that it lacks."""
    alike, lacking = defaultdict(list), []
    for place in places:
        alike[_wording(items, items[place])].append(place)
    for wording, own in alike.items():
        old = [item for item in earlier.get(wording, ()) if item.key not in taken]
        # Of several with the same words, any could be the one that was moved or changed.
        unchanged = [item.points for item in old] == [items[n].points for n in own]
        if unchanged or len(old) == len(own) == 1:
            for place, item in zip(own, old, strict=True):
                items[place] = replace(items[place], key=item.key)
                taken.add(item.key)
        elif not old:
            lacking += own
    return lacking


def _wording(items: list[Item], item: Item) -> _Wording:
    return item.text, "" if item.parent is None else items[item.parent].key


def _by_wording(items: list[Item]) -> dict[_Wording, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[_wording(items, item)].append(item)
    return found


def _with_new_keys(lines: list[Item], used: set[str]) -> list[Item]:
    """A key comes from the text, so every reader of a file that is not yet logged gets the same."""
    items: list[Item] = []
    for line in lines:
        key = _key(f"{sum(item.text == line.text for item in items)} {line.text}")
        while key in used:
            key = _key(key)
        items.append(replace(line, key=key))
    return items


def _rekeyed(items: Iterable[Item], became: dict[str, str]) -> list[Item]:
    return [replace(item, key=became.get(item.key, item.key)) for item in items]


def _joined(earlier: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    return {old: later.get(new, new) for old, new in earlier.items()} | later


def _key(text: str) -> str:
    return digest([("", text.encode())])[:8]
