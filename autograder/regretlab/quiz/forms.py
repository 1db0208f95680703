"""A quiz as files: papers to print, a key to mark them by, and a bank for each LMS."""

from regretlab.files import digest, zipped
from regretlab.lms.table import BOM, as_text, csv_text
from regretlab.pages.templating import render
from regretlab.quiz.papers import Paper, Quiz
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record


def files(record: Record, quiz: Quiz) -> dict[str, bytes]:
    sheets = in_order(record, quiz)
    return {
        "papers.html": render("quiz/papers.html", quiz=quiz, sheets=sheets).encode(),
        "key.csv": _key(quiz, sheets).encode(),
        "moodle.xml": render("quiz/moodle.xml", quiz=quiz).encode(),
        "canvas.zip": _for_canvas(quiz),
    }


def in_order(record: Record, quiz: Quiz) -> list[tuple[Student, Paper]]:
    """By last name, and then the spares."""
    people = record.people
    sheets = [
        (people.students.get(people.main(paper.student), Student(paper.student)), paper)
        for paper in quiz.papers
    ]
    return sorted(sheets, key=lambda sheet: (not sheet[0].id, sheet[0].place))


def _key(quiz: Quiz, sheets: list[tuple[Student, Paper]]) -> str:
    boxes = [f"box {number}" for number in range(1, len(quiz.asked) + 1)]
    rows = (
        [
            *(as_text(who.id), as_text(who.name), f"{quiz.name} {paper.stamp}"),
            *(as_text(each.key) for each in paper.questions),
            "",
        ]
        for who, paper in sheets
    )
    return BOM + csv_text([["student", "name", "paper", *boxes, "mark"], *rows])


def _for_canvas(quiz: Quiz) -> bytes:
    """A QTI 1.2 package. Canvas takes one with the same identifier for the same quiz."""
    id_ = (
        "q"
        + digest(
            [(quiz.name, "".join(q.text + q.given for bank in quiz.banks for q in bank).encode())]
        )[:32]
    )
    places = {
        "imsmanifest.xml": "canvas_manifest.xml",
        f"{id_}/assessment_meta.xml": "canvas_settings.xml",
        f"{id_}/{id_}.xml": "canvas_questions.xml",
    }
    return zipped({p: render(f"quiz/{t}", quiz=quiz, id=id_).encode() for p, t in places.items()})
