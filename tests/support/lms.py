"""Made-up Canvas and Moodle downloads, in the forms that their source code writes."""

import csv
import io
import json
import zipfile
from datetime import datetime

from support.courses import cell, gradebook, released, solved
from support.marking import HALF_RIGHT

DUE = datetime(2026, 3, 6, 15, 0)

CANVAS = '''\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Tiny (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,15.00,(read only)
"Núñez, Ana",101,007,ana,A,8.50,,85.00
"=""=1+1, Bo""",102,008,bo,A,,,
"Li, Wei",103,009,wli,"A and B",7.00,,70.00
"Li, Wei",104,010,wli2,B,EX,,
'''

MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ana Núñez,ana@example.edu,Submitted,,15.00,Yes,"Friday, 6 March 2026, 3:59 PM",-,
Participant 12,Wei Li,wli@example.edu,Submitted,,15.00,Yes,"Friday, 6 March 2026, 4:01 PM",-,"a
b"
Participant 13,Wei Li,wli2@example.edu,No submission,,15.00,Yes,-,-,
"""

GERMAN = """\
\ufeffID,Vollständiger Name,ID-Nummer,E-Mail-Adresse,Status,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)
Teilnehmer/in11,Ana Núñez,7,ana@example.edu,Abgegeben,,"15,00",Ja,"Freitag, 6. März 2026, 15:59",-
Teilnehmer/in12,Wei Li,9,wli@example.edu,Abgegeben,,"15,00",Ja,"Freitag, 6. März 2026, 16:01",-
Teilnehmer/in13,Wei Li,10,wli2@example.edu,Keine Abgabe,,"15,00",Ja,-,-
"""


def worth(course, points):
    """A notebook that earns 10 or 8, and leaves nothing to mark."""
    cells = {"why_centre": cell(released(course), "why_centre")["source"]}
    return json.dumps(solved(course, **cells, **{10: {}, 8: {"average": HALF_RIGHT}}[points]))


def write_zip(path, entries):
    """`entries` maps a name or a ZipInfo to its content."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def write_sheet(path, text):
    path.write_bytes(text.encode())
    return path


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=delimiter))


def snapshot(folder):
    """Every file and folder, but for the course's locks and copies."""
    paths = (p for p in folder.rglob("*") if ".regretlab" not in p.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def set_due(course, due=DUE):
    with gradebook(course) as book:
        book.update_or_create_assignment("tiny", duedate=due)


def mark_written(course, student, points, extra=None):
    with gradebook(course) as book:
        grade = book.find_grade("why_centre", "tiny", "tiny", student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = points, extra, False
        book.db.commit()


def canvas_reupload(name):
    """The (user, attachment) that Canvas's Re-Upload Submissions reads from a file's name."""
    parts = name.split("_")
    assert parts[0] != "anon" and not parts[-1].startswith("link")
    return tuple(int(part) for part in parts if part.isdigit())[:2]


def moodle_reupload(path):
    """The number that Moodle reads from a feedback file's path: a participant's or a group's."""
    _, participant, *plugin = path.split("/")[0].split("_", 4)
    assert plugin[:2] == ["assignsubmission", "file"]
    return participant
