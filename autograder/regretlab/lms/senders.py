"""Whose work a bulk download holds: students, and in Moodle whole groups."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from regretlab.errors import RegretlabError
from regretlab.lms.download import Download, Parcel
from regretlab.lms.identity import KnownIds, details, name_and_number
from regretlab.lms.moodle import MoodleWorksheet, group_key
from regretlab.lms.people import Person
from regretlab.lms.sheet import Sheet
from regretlab.record.decisions import Account, Importing, Merged
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record
from regretlab.record.versions import Version
from regretlab.times import stamp


@dataclass
class Sender:
    """One student or group, and what their LMS says of the upload."""

    account: Account
    parcel: Parcel
    rows: list[str]  # their ids in the sheet
    draft: bool | None = None  # None without a worksheet
    time: datetime | None = None
    clock: str = ""  # that time as the worksheet has it, in whatever zone

    @property
    def details(self) -> dict[str, Any]:
        """For a new version."""
        lms, serial = self.account.lms, max(self.parcel.attachments, default=0)
        late, draft = self.parcel.late if lms == "Canvas" else None, bool(self.draft)
        return {"source": lms, "serial": serial, "late": late, "draft": draft, "origin": self.clock}

    def could_have_sent(self, version: Version) -> bool:
        """Whether a version with the same files is this very upload."""
        if (version.source, version.serial) != (self.account.lms, self.details["serial"]):
            return False
        same_clock = version.origin in ("", self.clock)
        return not self.time or same_clock or version.stamp == stamp(self.time)

    def agrees_with(self, version: Version) -> bool:
        """An extension makes late work on time, so the reverse is taken for an older download."""
        return self.draft in (None, version.draft) and (self.parcel.late or not version.late)


class Senders:
    """`by_owner` is by folder in submitted/, and `students` by their id in the LMS."""

    def __init__(self, record: Record, name: str, download: Download, sheet: Sheet | None) -> None:
        if sheet and sheet.lms != download.lms:
            raise RegretlabError(
                f"{download.name} is from {download.lms}, but {sheet.name} is from {sheet.lms}. "
                "Give two files from the same place."
            )
        self._record, self._name, self._download, self._sheet = record, name, download, sheet
        self.worksheet = worksheet = sheet if isinstance(sheet, MoodleWorksheet) else None
        zipped = [parcel.person for parcel in download.parcels.values()]
        self.groups = worksheet.groups(zipped) if worksheet else {}  # their members, by key
        rows = worksheet.people if worksheet else {}
        teams, strays = self._not_participants(zipped, rows.keys())
        apart = teams + strays
        alone = [self._as_listed(each) for each in zipped if each not in apart]
        people = {p.id: p for group in [*self.groups.values(), alone] for p in group}
        lacking = [p for p in worksheet.senders() if p.id not in people] if worksheet else []
        known = KnownIds(record, name, download.lms, without={*map(name_and_number, apart)})
        self.students = known.match(rows.values()) | known.enrol([*people.values(), *lacking])
        self.second_ids = list(self._made_up_ids(people.values()))
        self.lacking = {self.students[each.id]: "" for each in lacking}  # with their times, if read
        roster = map(self._details, [*people.values(), *lacking])
        self.roster = [each for each in roster if each.id not in record.people.removed]
        self.by_owner = {self.students[each.id]: self._sender(each) for each in alone}
        self.by_owner |= {name_and_number(p): self._sender(p, p in teams) for p in apart}

    def find(self, name: str) -> str:
        """A student of this download by any of their ids, or else one who is known already."""
        if name in self.by_owner:
            return name
        return self._by_handle.get(name.casefold()) or self._record.people.find(name, self.by_owner)

    def start(self) -> Importing:
        """Leaving out the sheet, or giving an older download, forgets nothing of an account."""
        known, accounts = self._record[self._name].accounts, {}
        # A partner's feedback goes back under their own participant number.
        for id_, row in self.worksheet.people.items() if self.worksheet else ():
            student = self.students.get(id_)
            if student and not (student in known and known[student].sent):
                accounts[student] = Account("Moodle", id_, row.name, [*row.handles], listed=True)
        for owner, sender in self.by_owner.items():
            accounts[owner] = new = sender.account
            old = known.get(owner, new)
            new.handles = new.handles or old.handles
            new.listed = old.listed if new.listed is None else new.listed
            new.attachments = max(new.attachments, old.attachments, key=lambda a: max(a, default=0))
        return Importing(
            assignment=self._name,
            name=self._download.name,
            downloaded=self._download.made,
            owners=[*self.by_owner],
            accounts={owner: each for owner, each in accounts.items() if each != known.get(owner)},
            lacking=self.lacking,
            unplaced=self._download.ownerless,
        )

    def _made_up_ids(self, people: Iterable[Person]) -> Iterator[Merged]:
        """An import with no sheet makes up ids, and a later one's sheet says whose they are."""
        known, accounts = self._record.people, self._record[self._name].accounts
        for person in people:
            id_, student = self.students[person.id], known.with_handle(person.handles)
            is_made_up = id_ in accounts and not (accounts[id_].handles or id_ in known.handles)
            if (
                is_made_up
                and id_.endswith(f"_{person.id}")
                and student not in (None, known.main(id_))
            ):
                yield Merged(
                    other=id_, student=student or "", why=f"By {self._download.lms}'s sheet."
                )

    @cached_property
    def _by_handle(self) -> dict[str, str]:
        accounts = ((owner, each.account) for owner, each in reversed(self.by_owner.items()))
        return {
            handle.casefold(): owner
            for owner, account in accounts
            for handle in (owner, *account.handles, account.id, f"Participant {account.id}")
            if not account.group
        }

    def _not_participants(
        self, zipped: list[Person], numbers: Container[str]
    ) -> tuple[list[Person], list[Person]]:
        """Groups; and strangers who have a participant's number, as a group may."""
        accounts, download = self._record[self._name].accounts.values(), self._download
        were_teams = {Person(each.id, each.name) for each in accounts if each.group}
        were_listed = {Person(each.id, each.name) for each in accounts if each.listed}
        teams = [p for p in zipped if p in were_teams or group_key(p.name) in self.groups]
        if not (sheet := self._sheet):
            return teams, []
        unlisted = [p for p in zipped if p not in teams and not self._is_listed(p.id)]
        if not self.groups and len(unlisted) + len(teams) == len(zipped):
            raise RegretlabError(
                f"Nobody in {download.name} is in {sheet.name}. Download both from the same "
                "assignment."
            )
        download.notes += [f"{each} has no row in {sheet.name}." for each in unlisted]
        return teams, [p for p in unlisted if p.id in numbers and p not in were_listed]

    def _is_listed(self, id_: str) -> bool:
        name = self._download.parcels[id_].person.name
        return bool(self._sheet and self._sheet.could_be(id_, name))

    def _as_listed(self, person: Person) -> Person:
        row = (
            self._sheet.people[person.id] if self._sheet and self._is_listed(person.id) else person
        )
        return replace(row, name=row.name or person.name)

    def _details(self, person: Person) -> Student:
        """Only a sheet spells names properly."""
        student, sheet = self.students[person.id], self._sheet
        is_row = sheet and sheet.people.get(person.id) == person
        return details(student, person, self._download.lms) if is_row else Student(student)

    def _sender(self, person: Person, group: bool = False) -> Sender:
        parcel, listed = self._download.parcels[person.id], not group and self._is_listed(person.id)
        account = Account(self._download.lms, person.id, parcel.person.name, [*person.handles])
        account.sent, account.group, account.attachments = True, group, parcel.attachments
        account.listed = listed if self._sheet else None
        members = self.groups.get(group_key(person.name), []) if group else []
        return Sender(account, parcel, [person.id] if listed else [each.id for each in members])
