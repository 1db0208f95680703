"""Bring each submission in the exchange into the record, with the time at which it was made."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from logging import INFO, WARNING

from regretkit.intake.folder import Refused
from regretlab.classroom.collecting import Exchange
from regretlab.classroom.exchange import Entry
from regretlab.course import SECRET_FILE, TIMESTAMP_FILE, Course
from regretlab.intake.folder import Submission
from regretlab.record.decisions import Collecting, Settled
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing
from regretlab.record.standing import Record
from regretlab.record.store import address
from regretlab.record.versions import Version
from regretlab.record.waits import Reason, Wait
from regretlab.record.writing import Change
from regretlab.server.inbound import Copy, Unfinished, inbound_folder, read_address, read_entry
from regretlab.server.register import Register, Sighting, open_register
from regretlab.times import possible_times, stamp

# An honest timestamp is taken before the copying starts, perhaps by another machine's clock.
GRACE = timedelta(minutes=2)
_UPDATE = "Collect with --update to take it."
Log = Callable[[int, str], None]  # takes a level of the logging module


@dataclass(frozen=True)
class Arrival:
    entry: Entry
    time: datetime  # the claimed one if that can be believed, and otherwise that of its arrival
    doubted: datetime | None = None  # the claimed one, if it cannot


@dataclass
class Collection:
    record: Record  # as it is afterwards
    collected: list[tuple[Arrival, Version]] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # the cause, by name


class Collector:
    """Collects once. Whatever is wrong with one folder of inbound/ affects that folder alone."""

    def __init__(self, course: Course, exchange: Exchange, assignment: str, log: Log) -> None:
        self._course, self._exchange, self._assignment = course, exchange, assignment
        self._log, self._limits, self._zone = log, course.limits, course.zone
        self._refused: dict[str, str] = {}

    def collect(self, names: Iterable[str], replace: bool) -> Collection:
        """Unless `replace`, whoever has a folder in submitted/ is passed over."""
        course, name, arrivals = self._course, self._assignment, []
        with course.locked(), inbound_folder(self._exchange) as inbound:
            with open_register(course, name) as register:
                for folder in names:
                    with self._screening(folder):
                        arrivals.append(self._arrival(inbound, register, folder))
            with changing(course, name) as change:
                collected = self._take(change, inbound, arrivals, register, replace)
                wanted, last = self._exchange.before_duedate, change.record.log.of(Collecting, name)
                if replace and wanted != bool(last and last[-1].before_duedate):
                    change.decide(Collecting(assignment=name, before_duedate=wanted))
        return Collection(change.record, collected, self._refused)

    def _take(
        self, change: Change, inbound: int, them: list[Arrival], seen: Register, replace: bool
    ) -> list[tuple[Arrival, Version]]:
        assignment, collected = change.record[self._assignment], []
        staying = {a.entry.student for a in them if assignment.shelf(a.entry.student).inbox}
        for arrival in sorted(them, key=lambda each: (each.time, each.entry.name)):
            student, name = arrival.entry.student, arrival.entry.name
            with self._screening(name):
                if student in change.record.people.removed:
                    raise Refused(f"{student} has been removed from the course.")
                version = self._on_record(change, inbound, arrival)
                if replace or student not in staying:
                    version = version or self._receive(assignment, inbound, arrival, seen[name])
                    collected.append((arrival, version))
                elif not version:
                    self._say(INFO, f"{student} has submitted again. {_UPDATE}")
                if version and student not in staying:
                    assignment.inbox.reinstate(version)
        change.arrivals += sorted({(assignment.name, version.owner) for _, version in collected})
        return collected

    def _arrival(self, inbound: int, register: Register, name: str) -> Arrival:
        entry = Entry.parse(name, self._assignment, self._zone)
        # IST names several zones. The arrival tells which, or else the earliest is in dispute.
        claims = entry and ([entry.claimed] if entry.claimed else possible_times(entry.stamp))
        if not (entry and claims):
            raise Refused("Its name is not one that `nbgrader submit` makes.")
        if name not in register:
            copy = self._read(inbound, entry)
            register[name] = Sighting(copy.arrived.isoformat(), copy.digest, copy.notes)
        arrived = datetime.fromisoformat(register[name].arrived)
        unchecked = entry.claimed and not self._exchange.check_time
        believed = [each for each in claims if unchecked or abs(arrived - each) <= GRACE]
        return Arrival(entry, believed[0]) if believed else Arrival(entry, arrived, min(claims))

    def _receive(
        self, assignment: Assignment, inbound: int, arrival: Arrival, seen: Sighting
    ) -> Version:
        entry, inbox = arrival.entry, assignment.inbox
        copy = self._read(inbound, entry)
        if copy.arrived.isoformat() != seen.arrived and copy.digest != seen.digest:
            raise Refused("It was changed after it had been submitted.")
        time = assignment.facts.shown(arrival.time)
        self._say(INFO, f"collected {entry.student}, submitted {time}.")
        if arrival.doubted:
            self._say(WARNING, f"{entry.student} claimed {entry.stamp}, but it arrived {time}.")
        for note in copy.notes:
            self._say(WARNING, f"{entry.student}: {note}")
        files = copy.files | {TIMESTAMP_FILE: stamp(arrival.time).encode()}
        work = Submission(entry.student, files)
        return inbox.receive(work, "the exchange", origin=entry.name, claimed=arrival.doubted)

    def _on_record(self, change: Change, inbound: int, arrival: Arrival) -> Version | None:
        """Work that stock nbgrader or an earlier release collected is known by its secret."""
        assignment, entry = change.record[self._assignment], arrival.entry
        versions = assignment.shelf(entry.student).versions
        found = [each for each in versions if each.origin == entry.name]
        if not found and (unnamed := [each for each in versions if not each.origin]):
            secret = address(read_address(inbound, entry.name, self._limits).secret.encode())
            found = [each for each in unnamed if each.stamp == stamp(arrival.time)]
            retimed = [] if found else [v for v in unnamed if v.files.get(SECRET_FILE) == secret]
            wait, student = Wait(Reason.NOT_COLLECTED, "", entry.name), entry.student
            if retimed and assignment.unsettled(assignment.facts.people.main(student), [wait]):
                settled = Settled(student=student, reason=wait.reason, about=wait.about)
                settled.assignment, settled.why = assignment.name, "It was collected earlier."
                change.decide(settled)
            found += retimed
        return found[0] if found else None

    def _read(self, inbound: int, entry: Entry) -> Copy:
        return read_entry(inbound, entry, self._limits, self._exchange.check_owner)

    @contextmanager
    def _screening(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unfinished:
            self._say(WARNING, f"{name} is not completely copied, and is left for later.")
        except Refused as refusal:
            self._refused[name] = str(refusal)
            self._say(WARNING, f"refused {name}: {refusal}")

    def _say(self, level: int, line: str) -> None:
        self._log(level, plain(f"{self._assignment}: {line}"))


def plain(line: str) -> str:
    """A line of the log may quote names that a student chose."""
    return "".join(char if char.isprintable() else "?" for char in line)
