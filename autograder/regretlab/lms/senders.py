"""Whose work a bulk download holds: students, and in Moodle whole groups."""

from collections import Counter
from dataclasses import replace
from datetime import datetime, tzinfo

from regretlab.errors import RegretlabError
from regretlab.lms.download import Download
from regretlab.lms.identity import KnownIds, details, name_and_number
from regretlab.lms.moodle import MoodleWorksheet, group_key
from regretlab.lms.people import Person
from regretlab.lms.sheet import Sheet
from regretlab.record.decisions import Account, Decision, Extended, Grouped
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record


class Senders:
    """`accounts` is by folder in submitted/. `others` are students in Moodle with no folder.

    `decisions` has the groups and extensions that are new, for the caller to log.
    """

    def __init__(
        self, record: Record, assignment: str, download: Download, sheet: Sheet | None
    ) -> None:
        if sheet and sheet.lms != download.lms:
            raise RegretlabError(
                f"{download.name} is from {download.lms}, but {sheet.name} is from {sheet.lms}. "
                "Give two files from the same place."
            )
        self._record, self._assignment = record, record[assignment]
        self.decisions: list[Decision] = []
        self._download, self._sheet = download, sheet
        self._worksheet = sheet if isinstance(sheet, MoodleWorksheet) else None
        zipped = [parcel.person for parcel in download.parcels.values()]
        self._groups = self._worksheet.groups(zipped) if self._worksheet else {}
        shared = self._group_folders(zipped, record[assignment].accounts)
        alone = self._with_details([person for person in zipped if person not in shared])
        members = [person for group in self._groups.values() for person in group]
        people = list({person.id: person for person in [*members, *alone]}.values())
        known = KnownIds(record, assignment, download.lms)
        for group in shared:  # an import without the worksheet took it for a participant
            if known.numbered.get(group.id) == name_and_number(group):
                del known.numbered[group.id]
        self._students = known.enrol(people)
        details_of_all = map(self._details, people)
        self.roster = [each for each in details_of_all if each.id not in record.people.removed]
        self.accounts = {self._students[person.id]: self._account(person) for person in alone}
        for group in shared:
            self.accounts[name_and_number(group)] = self._account(group, group=True)
        self.others = self._without_folders(known, {person.id for person in alone})
        if self._groups:
            groups = {
                **{self._students[p.id]: key for key, group in self._groups.items() for p in group},
                **{name_and_number(group): group_key(group.name) for group in shared},
            }
            # A download may hold only some of the groups, and a person may have changed others.
            from_moodle = [g.groups for g in record.log.of(Grouped, assignment) if g.by == "Moodle"]
            if not any(groups.items() <= each.items() for each in from_moodle[-1:]):
                rest = {s: g for s, g in self._assignment.groups.items() if g not in self._groups}
                self.decisions.append(
                    Grouped(assignment=assignment, by="Moodle", groups=rest | groups)
                )

    def find(self, name: str) -> str:
        """A student of this download by any of their ids, or else one who is known already."""
        if name in self.accounts:
            return name
        for student, account in self.accounts.items():
            own = [student, *account.handles, account.id, f"Participant {account.id}"]
            if name.casefold() in map(str.casefold, own) and not account.group:
                return student
        return self._record.people.find(name, also=self.accounts)

    def read_worksheet(self, zone: tzinfo) -> dict[str, datetime]:
        """Take over its extensions, and return its times by folder."""
        if not (sheet := self._worksheet):
            return {}
        times = sheet.submission_times(zone)
        self._take_extensions(sheet, zone)
        own = {o: [times[i] for i in self._rows_of(o) if i in times] for o in self.accounts}
        return {owner: max(own[owner]) for owner in own if own[owner]}

    def is_draft(self, owner: str) -> bool:
        sheet = self._worksheet
        return bool(sheet and any(map(sheet.is_draft, self._rows_of(owner))))

    def _rows_of(self, owner: str) -> list[str]:
        account = self.accounts[owner]
        members = self._groups.get(group_key(account.name), []) if account.group else []
        return [account.id] * bool(account.listed) + [person.id for person in members]

    def _take_extensions(self, sheet: MoodleWorksheet, zone: tzinfo) -> None:
        """A date that is no later than the class's is no extension, whatever the column says."""
        name, main = self._assignment.name, self._record.people.main
        usual = self._assignment.due or sheet.usual_due_date(zone) or datetime.min
        dates = {id_: due for id_, due in sheet.due_dates(zone).items() if due > usual}
        # Someone who is not known yet has their extension under their address or username.
        keys = {id_: person.handles[0] for id_, person in sheet.people.items() if person.handles}
        keys |= {each.id: who for who, each in (self.others | self.accounts).items() if each.listed}
        log = self._record.log.of(Extended, name)
        last = {main(each.student): each.until for each in log if each.from_lms}
        self.decisions += [
            Extended(assignment=name, by="Moodle", student=who, until=dates.get(id_), from_lms=True)
            for id_, who in keys.items()
            if dates.get(id_) != last.get(main(who))
        ]

    def _group_folders(self, zipped: list[Person], earlier: dict[str, Account]) -> list[Person]:
        known = {Person(each.id, each.name) for each in earlier.values() if each.group}
        uses = Counter(group_key(person.name) for person in zipped)
        # Two groups of one name cannot be told apart in the worksheet.
        self._groups = {key: group for key, group in self._groups.items() if uses[key] < 2}
        return [each for each in zipped if each in known or group_key(each.name) in self._groups]

    def _with_details(self, zipped: list[Person]) -> list[Person]:
        sheet, download = self._sheet, self._download
        self._listed = {p.id for p in zipped if sheet and sheet.could_be(p.id, p.name)}
        if not sheet:
            return zipped
        if not (self._listed or self._groups):
            raise RegretlabError(
                f"Nobody in {download.name} is in {sheet.name}. Download both from the same "
                "assignment."
            )
        download.notes += [
            f"{person} has no row in {sheet.name}."
            for person in zipped
            if person.id not in self._listed
        ]
        rows = [sheet.people[p.id] if p.id in self._listed else p for p in zipped]
        return [replace(p, name=p.name or z.name) for p, z in zip(rows, zipped, strict=True)]

    def _details(self, person: Person) -> Student:
        """Only a sheet spells names properly."""
        student, sheet = self._students[person.id], self._sheet
        if sheet and sheet.people.get(person.id) == person:
            return details(student, person, sheet.lms)
        return Student(student)

    def _account(self, person: Person, group: bool = False) -> Account:
        parcel = self._download.parcels[person.id]
        return Account(
            lms=self._download.lms,
            id=person.id,
            name=parcel.person.name,
            handles=list(person.handles),
            sent=True,
            group=group,
            listed=person.id in self._listed if self._sheet else None,
            attachments=parcel.attachments,
        )

    def _without_folders(self, known: KnownIds, placed: set[str]) -> dict[str, Account]:
        """A partner's feedback goes back under their own participant number."""
        rows = [] if not self._worksheet else list(self._worksheet.people.values())
        students = known.match(rows) | self._students
        return {
            students[p.id]: Account("Moodle", p.id, p.name, list(p.handles), listed=True)
            for p in rows
            if p.id in students and p.id not in placed and students[p.id] not in self.accounts
        }
