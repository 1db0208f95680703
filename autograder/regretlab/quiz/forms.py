"""A quiz as files: papers to print, and a bank for each LMS."""

from regretlab.files import digest, zipped
from regretlab.pages.templating import render
from regretlab.quiz.papers import Quiz, Sheet
from regretlab.record.gradebook import Student
from regretlab.record.standing import Record


def files(quiz: Quiz, sheets: list[Sheet]) -> dict[str, bytes]:
    return {
        "papers.html": render("quiz/papers.html", quiz=quiz, sheets=sheets).encode(),
        "moodle.xml": render("quiz/moodle.xml", quiz=quiz).encode(),
        "canvas.zip": _for_canvas(quiz),
    }


def in_order(record: Record, quiz: Quiz) -> list[Sheet]:
    """By last name, and then the spares."""
    people = record.people
    sheets = [
        (people.students.get(people.main(paper.student), Student(paper.student)), paper)
        for paper in quiz.papers
    ]
    return sorted(sheets, key=lambda sheet: (not sheet[0].id, sheet[0].place))


def _for_canvas(quiz: Quiz) -> bytes:
    """A QTI 1.2 package. Canvas takes one with the same identifier for the same quiz."""
    variants = "".join(each.text + each.given + each.key for bank in quiz.banks for each in bank)
    id_ = f"q{digest([(quiz.name, variants.encode())])[:32]}"
    places = {
        "imsmanifest.xml": "canvas_manifest.xml",
        f"{id_}/assessment_meta.xml": "canvas_settings.xml",
        f"{id_}/{id_}.xml": "canvas_questions.xml",
    }
    return zipped({p: render(f"quiz/{t}", quiz=quiz, id=id_).encode() for p, t in places.items()})
