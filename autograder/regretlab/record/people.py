"""The class: one person for each student, under whichever ids the course knows them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from regretlab.course import Course
from regretlab.errors import RegretlabError, nearest
from regretlab.record.decisions import MOODLE, Account, Enrolled, Merged, Removed
from regretlab.record.gradebook import Log, Student

_MOST_GUESSES = 10  # each searches the whole class


class People:
    """`students` is by main id. `handles` has the roster's logins and addresses."""

    def __init__(
        self,
        course: Course,
        log: Log,
        folders: set[str],
        roster: list[Student],
        accounts: list[tuple[str, Account]],
        in_groups: set[str],
    ) -> None:
        self.handles, dropped, self.has_roster = _enrolment(log)
        self.aliases = _aliases(log)
        self._main = dict(self.aliases)
        names = course.assignments()
        # submitted/ASSIGNMENT/STUDENT is a slip, but a student may have an assignment's name.
        folders -= {n for n in names if not any(course.submitted(n, a).exists() for a in names)}
        known = {each.id: each for each in roster}
        known |= {id_: Student(id_) for id_ in [*folders, *self.handles] if id_ not in known}
        self._lookalikes: dict[str, set[str]] = defaultdict(set)
        self._join_spellings(known, folders)
        self.ids = known.keys() | self._main.keys()
        self.students: dict[str, Student] = {}
        for id_ in sorted(known, key=lambda id_: (id_ in self._main, id_)):
            main = self._main.get(id_, id_)
            if main not in self.students or not self.students[main].name:
                self.students[main] = known[id_] if main == id_ else replace(known[id_], id=main)
        self._owners = self._index(
            *((one.id, [one.id, one.email]) for one in known.values()),
            *self.handles.items(),
            *((id_, account.handles) for id_, account in accounts),
        )
        self._canvas_users = self._index(
            *((one.id, [one.lms_user_id]) for one in roster),
            *((id_, [account.id]) for id_, account in accounts if account.is_canvas_user),
        )
        self._numbers: dict[str, set[str]] = defaultdict(set)
        for handle in filter(str.isdecimal, self._owners):
            self._numbers[_spelling(handle)] |= self._owners[handle]
        # A partner who has handed in nothing is a student too. A group's own folder is not.
        for member in map(self.main, in_groups):
            self.students.setdefault(member, Student(member))
            self._owners[member.casefold()].add(member)
        self.removed = {each.student for each in log.of(Removed)} - {each.id for each in roster}
        self.removed -= self.aliases.keys()
        for id_ in self.removed | {id_ for id_, account in accounts if account.group}:
            self.students.pop(id_, None)
        self.known = self.students.keys() | self.removed
        self.enrolled = set(map(self.main, self.handles)) if self.has_roster else set()
        self.dropped = set(map(self.main, dropped)) - set(map(self.main, self.handles))
        self._strangers = self.students.keys() - self.enrolled - self.dropped
        self._find_namesakes(accounts)

    def in_order(self) -> list[Student]:
        return sorted(self.students.values(), key=lambda each: each.place)

    def is_stranger(self, student: str) -> bool:
        return self.has_roster and student in self._strangers

    def might_be(self, student: str) -> set[str]:
        """Other ids under which their work could have come, as nobody has vouched for those."""
        strangers = self._strangers if self.has_roster else set()
        others = self._lookalikes.get(student, set()) - self.handles.keys()
        return (strangers | others) - {student}

    def main(self, name: str) -> str:
        """The student whose id, login, address or Canvas number this is; else `name` itself."""
        exact = self.with_handle([name]) or self.in_canvas(name)
        return exact or self.but_for_zeros([name]) or name

    def in_canvas(self, number: str) -> str | None:
        owners = self._canvas_users.get(number, ())
        return min(owners) if len(owners) == 1 else None

    def with_handle(self, handles: Iterable[str]) -> str | None:
        """By the first id, login or address that belongs to one student alone."""
        for handle in handles:
            if handle in self._main or handle in self.students:
                return self._main.get(handle, handle)
            if len(owners := self._owners.get(handle.casefold(), ())) == 1:
                return min(owners)
        return None

    def but_for_zeros(self, handles: Iterable[str]) -> str | None:
        """As `with_handle`, where a spreadsheet has made 412345 of 0412345, here or there."""
        found = (self._numbers.get(_spelling(each), ()) for each in handles)
        return next((min(owners) for owners in found if len(owners) == 1), None)

    def find(self, name: str, also: Iterable[str] = ()) -> str:
        """As `main`, for a student who must be known. `also` may be suggested too."""
        if (student := self.main(name)) in self.students:
            return student
        guess = self._guess(name) or nearest(name, also) or " `regretlab roster` lists them."
        raise RegretlabError(f"There is no student {name!r}.{guess}")

    def expect(self, name: str, notes: list[str]) -> str:
        """As `find`. With no roster, though, a stranger may be a student yet to hand in work."""
        if self.has_roster or self.main(name) in self.students or not is_id(name):
            return self.find(name)
        guess = self._guess(name) if len(notes) < _MOST_GUESSES else ""
        notes.append(
            f"{name!r} is not known yet, and there is no roster to check against. This will count "
            f"for the student with that id, login or address.{guess}"
        )
        return name

    def _guess(self, name: str) -> str:
        names = {each.name: each.id for each in self.students.values() if each.name}
        handles = {handle: min(owners) for handle, owners in self._owners.items()}
        return nearest(name, names | handles)

    def _index(self, *handles: tuple[str, list[str]]) -> dict[str, set[str]]:
        owners = defaultdict(set)
        for id_, own in handles:
            for handle in filter(None, own):
                owners[handle.casefold()].add(self._main.get(id_, id_))
        return owners

    def _join_spellings(self, known: dict[str, Student], folders: set[str]) -> None:
        """The roster's AB12 is the ab12 of submitted/, and 012 is 12, unless it has both."""
        spellings = defaultdict(list)
        for id_ in sorted(known.keys() - self._main.keys()):
            spellings[_spelling(id_)].append(id_)
        for ids in (ids for ids in spellings.values() if ids[1:]):
            listed = (
                [id_ for id_ in ids if id_ in self.handles]
                or [id_ for id_ in ids if known[id_].name]
                or [id_ for id_ in ids if id_ not in folders]
            )
            if len(listed) == 1:
                self._main |= {id_: listed[0] for id_ in ids if id_ != listed[0]}
            elif not listed:
                self._lookalikes |= dict.fromkeys(ids, set(ids))

    def _find_namesakes(self, accounts: list[tuple[str, Account]]) -> None:
        """Moodle numbers people afresh in each assignment, so without a sheet a name is all."""
        named = defaultdict(set)
        from_moodle = [(self.main(id_), a) for id_, a in accounts if a.lms == MOODLE]
        for student, account in from_moodle:
            named[account.name].add(student)
        for student, account in from_moodle:
            for other in named[account.name] if not (account.handles or account.group) else ():
                self._lookalikes[student].add(other)
                self._lookalikes[other].add(student)


def _spelling(id_: str) -> str:
    return id_.lstrip("0") if id_.isdecimal() else id_.casefold()


def _enrolment(log: Log) -> tuple[dict[str, list[str]], set[str], bool]:
    handles, dropped = dict[str, list[str]](), set[str]()
    for change in log.of(Enrolled):
        handles = {id_: own for id_, own in handles.items() if id_ not in change.dropped}
        handles |= change.added
        dropped = (dropped | set(change.dropped)) - change.added.keys()
    return handles, dropped, any(change.is_roster for change in log.of(Enrolled))


def _aliases(log: Log) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for change in log.of(Merged):
        if change.student:
            moved = [id_ for id_, main in aliases.items() if main == change.other]
            aliases |= dict.fromkeys([change.other, *moved], change.student)
        else:
            aliases.pop(change.other, None)
    return aliases


def is_id(name: str) -> bool:
    """Whether it can name a student's folder."""
    plain = name.isprintable() and not set(name) & set("/\\<>") and not name.startswith(".")
    return plain and 0 < len(name.encode()) <= 128
