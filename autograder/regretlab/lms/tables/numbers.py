"""Numbers as spreadsheets write them, with a decimal point or a comma."""

import re
import unicodedata

from regretlab.errors import RegretlabError

_LONGEST_NUMBER = 40  # normalising a longer cell can take quadratic time
_NUMBERS = {  # by decimal mark
    ".": re.compile(r"([0-9]{0,15}|[1-9][0-9]{0,2}(?:[, '’][0-9]{3}){1,4})(?:\.([0-9]+))?"),
    ",": re.compile(r"([0-9]{0,15}|[1-9][0-9]{0,2}(?:[. '’][0-9]{3}){1,4})(?:,([0-9]+))?"),
}
SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[Ee][+-][0-9]{2}")


def number(cell: str) -> float | None:
    """With a decimal point or comma. One that could be read both ways is refused."""
    values = sorted(set(readings(cell).values()))
    if values[1:]:
        raise RegretlabError(
            f"{cell!r} could be {values[0]:g} or {values[1]:g}. Write it with no separator of "
            "thousands, and with at most two decimals."
        )
    return values[0] if values else None


def decimal_mark(cell: str) -> str:
    """Empty unless the cell is a number that shows which it uses."""
    marks = list(readings(cell))
    return marks[0] if len(marks) == 1 else ""


def readings(cell: str) -> dict[str, float]:
    """Its value under each decimal mark that fits. Empty if it is no number."""
    if len(cell.strip()) > _LONGEST_NUMBER:
        return {}
    cell = " ".join(unicodedata.normalize("NFKC", cell).split())
    if SCIENTIFIC.fullmatch(cell):
        return {"," if "," in cell else ".": float(cell.replace(",", "."))}
    matches = {mark: form.fullmatch(cell) for mark, form in _NUMBERS.items() if cell}
    return {
        mark: float(f"0{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}")
        for mark, match in matches.items()
        if match
    }
