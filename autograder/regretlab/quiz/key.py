"""A quiz's key: a row for each sheet, with a place for its mark."""

from pathlib import Path

from regretlab.lms.tables.table import BOM, Table, as_text, csv_text
from regretlab.quiz.papers import Quiz, Sheet


def key_for(quiz: Quiz, sheets: list[Sheet], typed: Path | None = None) -> bytes:
    """With whatever a marker has `typed` beside the same papers, in an earlier key."""
    boxes = [f"box {number}" for number in range(1, len(quiz.asked) + 1)]
    earlier, rows = _by_paper(typed) if typed else {}, []
    for who, paper in sheets:
        label = f"{quiz.name} {paper.stamp}"
        row = {"student": as_text(who.id), "name": as_text(who.name), "paper": label}
        row |= {box: each.key for box, each in zip(boxes, paper.questions, strict=True)}
        theirs = {
            title: cell for title, cell in earlier.get(label, {}).items() if title not in boxes
        }
        rows.append(row | {"mark": ""} | theirs)
    titles = list(dict.fromkeys(title for row in rows for title in row))
    lines = ([row.get(title, "") for title in titles] for row in rows)
    return (BOM + csv_text([titles, *lines])).encode()


def _by_paper(path: Path) -> dict[str, dict[str, str]]:
    table = Table.read(path, ("student", "paper", "mark"))
    rows = (
        {title: row.text(at) for at, title in enumerate(table.header)} for row in table.filled[1:]
    )
    return {row.get("paper", ""): row for row in rows}
