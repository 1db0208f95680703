"""A student, and a student's file, as Canvas or Moodle names them."""

from collections import Counter
from dataclasses import dataclass, replace

from regretlab.record.decisions import Lms


@dataclass(frozen=True)
class Person:
    """`id` is a Canvas user's, or a Moodle participant's in one assignment.

    `handles` are logins and addresses, which stay the same all term.
    """

    id: str
    name: str
    handles: tuple[str, ...] = ()

    @property
    def email(self) -> str:
        return next((handle for handle in self.handles if "@" in handle), "")

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Upload:
    """What the name of an entry in a bulk download says. `path` is the student's own part."""

    lms: Lms
    person: Person
    path: str
    late: bool = False
    attachment: int = 0


def with_own_handles(people: list[Person]) -> list[Person]:
    """An address that two accounts share identifies neither."""
    uses = Counter(h for person in people for h in set(map(str.casefold, person.handles)))
    return [
        replace(person, handles=tuple(h for h in person.handles if h and uses[h.casefold()] == 1))
        for person in people
    ]
