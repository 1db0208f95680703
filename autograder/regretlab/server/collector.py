"""Bring each submission in the exchange into the record, with the time at which it was made."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from logging import INFO, WARNING

from regretlab.classroom.collecting import Exchange
from regretlab.classroom.exchange import Entry
from regretlab.course import TIMESTAMP_FILE, Course
from regretlab.intake.folder import Refused, Submission
from regretlab.record.decisions import Collecting
from regretlab.record.facts import Assignment
from regretlab.record.opening import changing
from regretlab.record.standing import Record
from regretlab.record.versions import Version, addresses
from regretlab.server.inbound import Copy, Unfinished, inbound_folder, read_entry
from regretlab.server.register import Register, Sighting, open_register
from regretlab.times import stamp

# An honest timestamp is taken before the copying starts, perhaps by another machine's clock.
GRACE = timedelta(minutes=2)
Log = Callable[[int, str], None]  # takes a level of the logging module


@dataclass(frozen=True)
class Arrival:
    entry: Entry
    time: datetime  # the claimed one if that can be believed, and otherwise that of its arrival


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
        name, arrivals, collected = self._assignment, [], []
        with inbound_folder(self._exchange) as inbound:
            with open_register(self._course, name) as register:
                for folder in names:
                    with self._screening(folder):
                        arrivals.append(self._arrival(inbound, register, folder))
            with self._course.locked(), changing(self._course, name) as change:
                assignment, removed = change.record[name], change.record.people.removed
                arrivals = [each for each in arrivals if each.entry.student not in removed]
                students = {each.entry.student for each in arrivals}
                staying = {s for s in students if assignment.shelf(s).inbox and not replace}
                for arrival in sorted(arrivals, key=lambda each: (each.time, each.entry.name)):
                    student, first_seen = arrival.entry.student, register[arrival.entry.name]
                    with self._screening(arrival.entry.name):
                        stays = student in staying
                        if version := self._keep(assignment, inbound, arrival, first_seen, stays):
                            collected.append((arrival, version))
                change.arrivals += sorted(
                    {(name, v.owner) for _, v in collected if v.owner not in staying}
                )
                wanted, last = self._exchange.before_duedate, change.record.log.of(Collecting, name)
                if wanted != bool(last and last[-1].before_duedate):
                    change.decide(Collecting(assignment=name, before_duedate=wanted))
        return Collection(change.record, collected, self._refused)

    def _arrival(self, inbound: int, register: Register, name: str) -> Arrival:
        if not (entry := Entry.parse(name, self._assignment, self._zone)):
            raise Refused("Its name is not one that `nbgrader submit` makes.")
        if name not in register:
            copy = self._read(inbound, entry)
            register[name] = Sighting(copy.arrived.isoformat(), copy.digest, copy.notes)
        arrived, claimed = datetime.fromisoformat(register[name].arrived), entry.claimed
        if claimed and (not self._exchange.check_time or abs(arrived - claimed) <= GRACE):
            return Arrival(entry, claimed)
        return Arrival(entry, arrived)

    def _keep(
        self, assignment: Assignment, inbound: int, arrival: Arrival, seen: Sighting, stays: bool
    ) -> Version | None:
        entry, time = arrival.entry, arrival.time
        shelf = assignment.shelf(entry.student)
        version = next((each for each in shelf.versions if each.origin == entry.name), None)
        if not version:
            copy = self._read(inbound, entry)
            if copy.arrived.isoformat() != seen.arrived and copy.digest != seen.digest:
                raise Refused("It was changed after it had been submitted.")
            work = Submission(entry.student, copy.files | {TIMESTAMP_FILE: stamp(time).encode()})
            # An earlier release collected it, and did not note from where.
            version = next((each for each in shelf.versions if each.files == addresses(work)), None)
        if version:
            if not shelf.inbox:
                assignment.inbox.reinstate(version)
            return version
        if stays:
            self._say(
                INFO, f"{entry.student} has submitted again. Collect with --update to take it."
            )
            return None
        self._say(INFO, f"collected {entry.student}, submitted {assignment.facts.shown(time)}.")
        if time != entry.claimed:
            self._say(
                WARNING, f"{entry.student} claimed {entry.stamp}, and it arrived at another time."
            )
        for note in copy.notes:
            self._say(WARNING, f"{entry.student}: {note}")
        claimed = None if time == entry.claimed else entry.claimed
        return assignment.inbox.receive(work, "the exchange", origin=entry.name, claimed=claimed)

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
