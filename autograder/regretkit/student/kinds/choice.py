"""The letter of one option, or of each that applies."""

import re

from regretkit.student.kinds.question import Form, Question, Reading, Typed
from regretkit.theory.language import Unclear


class Kind(Question):
    def read(self, form: Form, typed: Typed, seed: str) -> Reading:
        chosen = sorted(set(letters_in(typed.text, form)))
        said, is_wrong = f"read as {', '.join(chosen)}.", len(chosen) > 1 and not form["several"]
        said += " It asks for one letter, so that earns nothing." * is_wrong
        return Reading(chosen, said, listed(chosen, form), is_wrong=is_wrong)


def letters_in(text: str, form: Form) -> list[str]:
    """As in "B", "a, c" or "DAC", or an option in full. A sentence is not searched for one."""
    if quoted := [c for c, option in form["options"].items() if option == text and text[1:]]:
        return quoted
    words = re.findall(r"[^\W_]+", re.sub(r"\b(?:and|then|[Oo]ptions?)\b", " ", text))
    letters, offered = list("".join(words).upper()), form["options"]
    is_prose = len(words) > 1 and any(len(word) > 1 and not word.isupper() for word in words)
    if not letters or is_prose or set(letters) - set(offered):
        raise Unclear(f"Give only letters from {', '.join(offered)}, in quotes.")
    return letters


def listed(letters: list[str], form: Form) -> str:
    return "\n".join(f"- **{letter}.** {form['options'][letter]}" for letter in letters)
