"""A question's rubric, and the mark that its items and an adjustment give."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from regretlab.files import digest
from regretlab.record.decisions import Applied, Item, Marked
from regretlab.record.tasks import Refused

ROUNDING = 0.01  # items that come this close to the question's points add up to them


@dataclass(frozen=True)
class Rubric:
    most: float
    items: list[Item]
    edition: int = 0  # how many of the question's rubrics the log had by then
    became: dict[str, str] = field(default_factory=dict)  # today's keys of reworded items
    source: str = ""  # the section as written
    notes: str = ""  # what is left of it without its items
    unread: list[str] = field(default_factory=list)  # lines that look like items, and are not

    @cached_property
    def version(self) -> str:
        keys = [item.key for item in self.items]
        return digest([("", f"{self.most} {keys} {self.source}".encode())])[:8]

    @cached_property
    def whole(self) -> list[int]:
        """The items that a full answer has."""
        return [n for n, item in enumerate(self.items) if item.parent is None and item.points > 0]

    @property
    def start(self) -> float:
        """A rubric that has only deductions starts from full marks."""
        return self.most if self.items and not self.whole else 0.0

    def family(self, place: int) -> int:
        """An item and its partial credits are one family, of which a mark has at most one."""
        parent = self.items[place].parent
        return place if parent is None else parent

    def sum(self, chosen: list[int]) -> float:
        return round(self.start + sum(self.items[n].points for n in chosen), 6)

    def total(self, chosen: list[int]) -> float:
        total = self.sum(chosen)
        if chosen == self.whole and abs(total - self.most) < ROUNDING:
            return self.most
        return self.within_range(total)

    def within_range(self, points: float) -> float:
        return min(max(points, 0.0), self.most)

    def decide(self, chosen: list[int], adjustment: float | None) -> Marked:
        """With no item and no adjustment there is no mark yet. The points may be out of range."""
        chosen = sorted(set(chosen))
        if not set(chosen) <= set(range(len(self.items))):
            raise Refused("The rubric has no such item. Reload the page.")
        if len(set(map(self.family, chosen))) < len(chosen):
            raise Refused("A partial credit stands instead of its item. Choose one of them.")
        unmarked = not chosen and adjustment is None
        return Marked(
            points=None if unmarked else round(self.total(chosen) + (adjustment or 0), 6),
            items=self._applied(chosen),
            adjustment=adjustment or 0.0 if self.items else 0.0,
            offered=[item.key for item in self.items],
            edition=self.edition,
        )

    def keys_today(self, keys: Iterable[str]) -> set[str]:
        return {self.became.get(key, key) for key in keys}

    def chosen(self, mark: Marked) -> list[int]:
        """Where its items stand today. Of two that have become one family, the higher counts."""
        keys = self.keys_today(item.key for item in mark.items)
        places = [n for n, item in enumerate(self.items) if item.key in keys]
        places.sort(key=lambda n: self.items[n].points)
        return sorted({self.family(n): n for n in places}.values())

    def follow(self, mark: Marked) -> Marked:
        """The same items and adjustment, under this rubric. Points alone stay as they are."""
        if not (mark.is_itemised and self.items):
            return mark
        chosen = self.chosen(mark)
        return replace(
            mark,
            points=self.within_range(round(self.total(chosen) + mark.adjustment, 6)),
            out_of=self.most,
            items=self._applied(chosen),
            offered=[item.key for item in self.items],
            edition=self.edition,
        )

    def doubts(self, mark: Marked, stored: Marked | None = None) -> list[str]:
        """Why the mark cannot follow this rubric unless a person says so.

        `stored` is the mark as it was given, which may have items that were deleted since.
        """
        if not (mark.is_itemised and self.items):
            return []
        new, found = self.follow(stored or mark), []
        had, has = self.keys_today(item.key for item in mark.items), {i.key for i in new.items}
        if new.points != mark.points:
            found.append(f"Its items gave {mark.points:g}, and now give {new.points:g}.")
        if had - has:
            found.append("One of its items has been deleted or reworded.")
        elif has - had:
            found.append("One of its items has been put back.")
        elif {self.items[n].key for n in self.whole} - self.keys_today(mark.offered):
            found.append("The rubric has an item that its marker did not see.")
        return found

    def _applied(self, chosen: list[int]) -> list[Applied]:
        return [Applied(i.text, i.points, i.key) for i in (self.items[n] for n in chosen)]
