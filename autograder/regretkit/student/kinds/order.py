"""The letters of a proof's steps, in order, without the false ones."""

from regretkit.student.kinds.choice import letters_in, listed
from regretkit.student.kinds.question import Form, Question, Reading, Typed
from regretkit.theory.language import Unclear


class Kind(Question):
    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        letters = letters_in(typed.text, form)
        if twice := [letter for letter in form["options"] if letters.count(letter) > 1]:
            raise Unclear(f"{twice[0]} is there more than once.")
        return Reading(letters, f"read as {', then '.join(letters)}.", listed(letters, form))
