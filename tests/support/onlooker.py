"""What a marker meant, worked out from their keys and from what was on the screen at each.

It reads the page as a person does, and none of the page's own variables.
"""

from dataclasses import dataclass, field, replace

WATCH = """() => {
    const find = (selector) => document.querySelector(selector);
    const visible = (selector) => [...document.querySelectorAll(selector)].filter(
        (each) => each.checkVisibility());
    let drawn = 0, painted;
    window.look = () => ({
        drawn,
        answer: visible("#answer")[0]?.innerText.trim() ?? "",
        items: visible(".item").map((item) => ({
            text: item.lastChild.innerText,
            points: Number(item.querySelector("b").innerText),
            chosen: item.ariaPressed === "true",
        })),
        zero: find("#adjustment").value === "0",
        comment: find("#comment").value,
        replaces: visible("#unsaved")[0]?.innerText ?? "",
        stop: visible("#trouble > :not(#failure)").map((each) => each.innerText).join(" "),
        home: visible("#home").length > 0,
    });
    painted = look();
    new MutationObserver((changes) => {
        drawn += changes.some(({ target }) => ["answer", "finished-title"].includes(target.id));
        requestAnimationFrame(() => (painted = look()));
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    window.presses = [];
    addEventListener("keydown", ({ key, target }) => {
        if (key !== "Control") presses.push({ ...painted, inBox: target.id === "comment" });
    }, { capture: true });
}"""
ARROWS = ("ArrowLeft", "ArrowRight")
MOVES = (*ARROWS, "Enter", "Control+Enter", "u")


class Text(str):
    """A character that is meant for the comment."""


@dataclass(frozen=True)
class Meant:
    answer: str
    items: frozenset  # of (text, points)
    zero: bool
    comment: str
    is_mark: bool = False  # or only a comment

    @property
    def points(self):
        return sum(points for _, points in self.items) if self.items or self.zero else None


@dataclass
class Visit:
    """From the first key on an answer to the one that leaves it."""

    screen: dict
    states: list[Meant]
    went_well: bool = False  # the desk went on from it, and had no complaint

    @classmethod
    def to(cls, screen):
        chosen = frozenset((i["text"], i["points"]) for i in screen["items"] if i["chosen"])
        return cls(screen, [Meant(screen["answer"], chosen, screen["zero"], screen["comment"])])

    def press(self, key):
        now, items = self.states[-1], [(i["text"], i["points"]) for i in self.screen["items"]]
        if isinstance(key, Text):
            self.states.append(replace(now, comment=now.comment + key))
        elif key == "f" or key.isdigit():
            whole = {"f": frozenset(items), "0": frozenset()}
            chosen = whole[key] if key in whole else now.items ^ {items[int(key) - 1]}
            self.states.append(replace(now, items=chosen, zero=key == "0", is_mark=True))


@dataclass
class Onlooker:
    visits: list[Visit] = field(default_factory=list)
    keys: int = 0
    undos: int = 0
    stops: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def follow(self, keys, screens, end):
        """One run of keys, the last of them a move. `end` is the screen once all was still."""
        self.keys += len(keys)
        visit, left = None, None  # `left` is the screen on which a move was last asked for
        for number, (key, screen) in enumerate(zip(keys, screens, strict=True)):
            is_early = left and screen["drawn"] == left["drawn"]
            has_none = not (screen["answer"] or screen["home"])
            if (is_early or has_none) and key in ARROWS and not screen["stop"]:
                left = left if is_early else screen
                continue  # it may wait its turn, or go back from the end of the queue
            if is_early or screen["stop"] or not screen["answer"]:
                self._must_say_so(keys[number:], screens[number:], end)
                break
            if left or not visit:
                if visit:
                    visit.went_well = True
                self.visits.append(visit := Visit.to(screen))
            visit.press(key)
            is_move = key in MOVES and not isinstance(key, Text)
            self.undos += is_move and key == "u"
            left = screen if is_move else None
        if end["replaces"]:  # a comment that is still in its box, which leaving the page saves
            self.visits.append(Visit.to(end))
        if end["stop"]:
            self.stops.append(end["stop"])
        elif visit:
            visit.went_well = True

    def _must_say_so(self, keys, screens, end):
        """None of these keys may act, and each is shown: in the comment's box, or in the stop."""
        if not end["stop"]:
            self.faults += [] if any(each["home"] for each in screens) else [f"vanished: {keys}"]
            return
        shown = {True: iter(end["comment"]), False: iter(end["stop"].rpartition("nothing:")[2])}
        for key, screen in zip(keys, screens, strict=True):
            is_character = len(key) == 1 and key != " " and not screen["home"]
            if is_character and key not in shown[screen["inBox"]]:
                self.faults.append(f"not shown: {key!r} of {keys} in {end}")
                return
