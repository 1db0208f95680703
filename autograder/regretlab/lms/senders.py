"""Whose work a bulk download holds: students, and in Moodle whole groups."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import structs

from regretlab.errors import RegretlabError
from regretlab.lms.download import Download
from regretlab.lms.identity import KnownIds, details, name_and_number
from regretlab.lms.moodle import MoodleWorksheet
from regretlab.lms.moodle_names import DEFAULT_GROUP
from regretlab.lms.parcels import Parcel
from regretlab.lms.people import Person
from regretlab.lms.sheet import Sheet
from regretlab.lms.tables.table import plain
from regretlab.record.decisions import CANVAS, MOODLE, Account, Importing, Merged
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
        lms, serial = self.account.lms, self.parcel.serial
        late, draft = self.parcel.late if lms == CANVAS else None, bool(self.draft)
        return {"source": lms, "serial": serial, "late": late, "draft": draft, "origin": self.clock}

    def could_have_sent(self, version: Version) -> bool:
        """Whether a version with the same files is this very upload."""
        if (version.source, version.serial) != (self.account.lms, self.parcel.serial):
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
        # What take_worksheet makes of the worksheet, for `start`.
        self.clocks: dict[str, str] = {}
        self.usual: datetime | None = None
        self.fingerprint, self.is_older = "", False
        zipped = [parcel.person for parcel in download.parcels.values()]
        self._team_of, self._folders = worksheet.teams(zipped) if worksheet else ({}, {})
        rows = worksheet.people if worksheet else {}
        at_work = {self._folders.get(p, self._team_of.get(p.id)) for p in zipped}
        self.groups: dict[str, list[Person]] = {}  # the members of those with work in the zip
        for id_, group in self._team_of.items():
            if group in at_work:
                self.groups.setdefault(group, []).append(rows[id_])
        teams, strays = self._not_participants(zipped, rows.keys())
        apart = teams + strays
        alone = [self._as_listed(each) for each in zipped if each not in apart]
        people = {p.id: p for group in [*self.groups.values(), alone] for p in group}
        lacking = [p for p in worksheet.senders() if p.id not in people] if worksheet else []
        known = KnownIds(record, name, download.lms, without={*map(name_and_number, apart)})
        self.students = known.match(sheet.people.values() if sheet else ()) | known.enrol(
            [*people.values(), *lacking]
        )
        self.second_ids = list(self._made_up_ids(people.values()))
        self.lacking = {self.students[each.id]: "" for each in lacking}  # with their times, if read
        roster = map(self._details, [*people.values(), *lacking])
        self.roster = [each for each in roster if each.id not in record.people.removed]
        self.by_owner = {self.students[each.id]: self._sender(each) for each in alone}
        # A group keeps its folder when it is renamed.
        kept = {each.id: owner for owner, each in record[name].accounts.items() if each.group}
        self.by_owner |= {
            kept.get(p.id) or name_and_number(p): self._sender(p, True) for p in teams
        }
        self.by_owner |= {name_and_number(p): self._sender(p) for p in strays}
        self._note_canvass_groups()

    @cached_property
    def everyone(self) -> dict[str, str]:
        """As `students`, with the login of anyone else in the sheet, who may be known later."""
        rows = self._sheet.people.values() if self._sheet else ()
        return {p.id: next(iter(p.handles), name_and_number(p)) for p in rows} | self.students

    @property
    def handles(self) -> dict[str, str]:
        """Who each login and address is, in lower case, as the course may not know them yet."""
        rows = self._sheet.people.values() if self._sheet else ()
        found = {f"participant {id_}": student for id_, student in self.everyone.items()}
        found |= {handle.casefold(): self.everyone[p.id] for p in rows for handle in p.handles}
        return found | {owner.casefold(): owner for owner in self.by_owner}

    def start(self) -> Importing:
        """Leaving out the sheet, or giving an older download, forgets nothing of an account."""
        assignment, accounts = self._record[self._name], {}
        known = assignment.accounts
        # A partner's feedback goes back under their own participant number.
        for id_, row in self.worksheet.people.items() if self.worksheet else ():
            if student := self.students.get(id_):
                account = Account(MOODLE, id_, row.name, [*row.handles], listed=True)
                if student in known and known[student].sent:
                    account = structs.replace(known[student])
                account.team, account.clock = self._team_of.get(id_, ""), self.clocks.get(id_)
                accounts[student] = account
        for owner, sender in self.by_owner.items():
            accounts[owner] = new = sender.account
            old = known.get(owner, new)
            new.handles = new.handles or old.handles
            new.clock = None if new.group else self.clocks.get(new.id)
            if new.listed is None or assignment.last_pull:
                new.listed, new.team = old.listed, old.team
            new.attachments = max(new.attachments, old.attachments, key=lambda a: max(a, default=0))
        for owner in accounts.keys() & known.keys() if self.is_older or not self.worksheet else ():
            accounts[owner].clock = known[owner].clock
            accounts[owner].team = known[owner].team or accounts[owner].team
        return Importing(
            assignment=self._name,
            name=self._download.name,
            downloaded=self._download.made,
            owners=[*self.by_owner],
            accounts={owner: each for owner, each in accounts.items() if each != known.get(owner)},
            lacking=self.lacking,
            unplaced=self._download.ownerless,
            worksheet=self.fingerprint,
            usual=self.usual,
        )

    def _made_up_ids(self, people: Iterable[Person]) -> Iterator[Merged]:
        """An import with no sheet makes up ids, and a later one's sheet says whose they are."""
        known, accounts = self._record.people, self._record[self._name].accounts
        for person in people:
            id_, student = self.students[person.id], known.with_handle(person.handles)
            is_made_up = id_ in accounts and not (accounts[id_].handles or known.handles.get(id_))
            if (
                is_made_up
                and id_.endswith(f"_{person.id}")
                and student not in (None, known.main(id_))
            ):
                yield Merged(
                    other=id_, student=student or "", why=f"By {self._download.lms}'s sheet."
                )

    def _note_canvass_groups(self) -> None:
        """Canvas gives each member the same files; or one member, under the group's name."""
        senders = [each for each in self.by_owner.values() if each.account.lms == CANVAS]
        accounts = [each.account for each in senders]
        uses = Counter(each.parcel.serial for each in senders)
        rows = self._sheet.people if self._sheet else {}
        renamed = [
            each
            for each in accounts
            if each.id in rows
            and not any(plain(word) in plain(each.name) for word in rows[each.id].name.split())
        ]
        for account in renamed if 2 * len(renamed) > len(accounts) else ():
            account.team = account.name
        for sender in senders:
            if (serial := sender.parcel.serial) and uses[serial] > 1:
                sender.account.team = f"upload {serial}"

    def home(self, owner: str) -> str:
        """The folder for their work, which is their group's if a pull has made that."""
        assignment, sender = self._record[self._name], self.by_owner[owner]
        team = assignment.team(self._record.people.main(owner))[1]
        for folder, group in assignment.accounts.items() if assignment.last_pull else ():
            is_named = group.group and plain(group.name) == plain(sender.account.name)
            if is_named and folder not in team:
                raise RegretlabError(
                    f"{self._download.name} has {owner} in {group.name!r}, and they are not in it "
                    "here. Pull again, or give the groups with `regretlab groups`."
                )
            if group.group and folder in team:
                serials = {each.serial for each in assignment.shelf(folder).versions}
                if is_named or sender.parcel.serial in serials:
                    return folder
        return owner

    def _not_participants(
        self, zipped: list[Person], numbers: Container[str]
    ) -> tuple[list[Person], list[Person]]:
        """Groups; and strangers who have a participant's number, as a group may."""
        accounts, download = self._record[self._name].accounts.values(), self._download
        were_teams = {Person(each.id, each.name) for each in accounts if each.group}
        were_listed = {Person(each.id, each.name) for each in accounts if each.listed}
        teams = [
            p for p in zipped if p in were_teams or p in self._folders or p.id == DEFAULT_GROUP
        ]
        if not (sheet := self._sheet):
            return teams, []
        unlisted = [p for p in zipped if p not in teams and not self._is_listed(p.id)]
        if not self.groups and len(unlisted) + len(teams) == len(zipped):
            raise RegretlabError(
                f"Nobody in {download.name} is in {sheet.name}. Download both from the same "
                "assignment."
            )
        download.notes += [
            f"The group {each} is not in {sheet.name}, or another has that name in the zip. If so, "
            "rename one in Moodle, and download both files again."
            for each in teams
            if not self._folders.get(each)
        ]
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
        account.team = self._folders.get(person, "") if group else self._team_of.get(person.id, "")
        members = self.groups.get(account.team, []) if group else []
        return Sender(account, parcel, [person.id] if listed else [each.id for each in members])
