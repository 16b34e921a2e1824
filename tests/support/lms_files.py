"""Downloads (path → bytes) and grade files (bytes), as each LMS writes them. Nobody is real."""

import csv
import io
import re
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product

from babel.dates import format_datetime

FIRST = ["Zoé", "Léo", "Aïcha", "Jean-Noël", "Wei", "Inès", "Omar", "Maëlle", "Hugo", "Anaïs"]
LAST = ["Lefèvre", "N'Diaye", "Martin", "De la Tour", "Nguyen", "Müller", "Roux", "Benali"]
NOON = datetime(2024, 3, 12, 14, 5)


@dataclass
class Student:
    number: int
    first: str
    last: str
    files: dict = field(default_factory=dict)
    group: str = ""
    group_id: int = 0
    time: datetime = NOON
    late: bool = False
    draft: bool = False
    extension: datetime | None = None
    grade: str = ""
    graded_at: datetime | None = None
    comment: str = ""
    locked: bool = False

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"u_{self.number + 7000}"

    @property
    def code(self):
        return f"E24{self.number:05}"


def classroom(size, *, pairs=False, start=4821):
    """Each student, or pair, hands in a `tp.py` of their own. Past 80, names get a number."""
    names = list(product(LAST, FIRST))
    students = []
    for at in range(size):
        last, first = names[at % len(names)]
        team = at // 2 if pairs else at
        suffix = f" {at // len(names) + 1}" * (at >= len(names))
        student = Student(start + at, first, last + suffix, {"tp.py": b"work = %d\n" % team})
        if pairs:
            student.group, student.group_id = f"Binôme {team + 1}", 70 + team
        students.append(student)
    return students


def as_csv(rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def moodle_download(students, layout="folders", *, blind=False, old_groups=False):
    joint = {"folders": "/", "old": "_/", "flat": "_"}[layout]
    download = {}
    for student in students:
        name, number = "Participant" if blind else student.name, student.number
        if student.group and old_groups:
            name = f"{student.group}-{name}"
        elif student.group:
            name, number = student.group, student.group_id
        prefix = re.sub(r"[&<>\"`|':\\/]", "", name.replace("_", " ")) + f"_{number}" * bool(number)
        for path, data in student.files.items():
            download[f"{prefix}_assignsubmission_file{joint}{path}"] = data
    return download


MOODLE_WORDS = {
    "en": {
        "head": "Identifier|Full name|Email address|Status|Group|Grade|Maximum Grade"
        "|Grade can be changed|Last modified (submission)|Last modified (grade)|Feedback comments",
        "participant": "Participant ",
        "states": ("No submission", "Submitted for grading", "Draft (not submitted)"),
        "late": "2 hours 5 mins late",
        "extension": "Extension granted until: ",
        "editable": ("Yes", "No"),
        "date": "EEEE, d MMMM y, h:mm a",
    },
    "fr": {
        "head": "Identifiant|Nom complet|Adresse de courriel|Statut|Groupe|Note|Note maximale"
        "|La note peut être modifiée|Dernière modification (travail remis)"
        "|Dernière modification (note)|Feedback par commentaires",
        "participant": "Participant",
        "states": ("Pas de travail remis", "Remis pour évaluation", "Brouillon (non remis)"),
        "late": "En retard de 2 heures 5 min",
        "extension": "Prolongation accordée jusqu’au\xa0: ",
        "editable": ("Oui", "Non"),
        "date": "EEEE d MMMM y, HH:mm",
    },
}


def moodle_rows(students, language="en", maximum=20, *, blind=False):
    words = MOODLE_WORDS[language]

    def date(time):
        return format_datetime(time, words["date"], locale=language) if time else "-"

    rows = [words["head"].split("|")]
    for s in students:
        status = [words["states"][2 if s.draft else bool(s.files)]]
        status += [words["late"]] * s.late
        status += [words["extension"] + date(s.extension)] * bool(s.extension)
        most = f"{maximum:.2f}".replace(".", "," if language == "fr" else ".")
        who = [f"{words['participant']}{s.number}", s.name, f"{s.login}@example.org"]
        grading = [s.grade, most, words["editable"][s.locked]]
        dates = [date(s.files and s.time), date(s.graded_at)]
        rows.append([*who, " - ".join(status), s.group, *grading, *dates, s.comment])
    absent = {1, 2} if blind else set()
    absent |= set() if any(student.group for student in students) else {4}
    return [[cell for at, cell in enumerate(row) if at not in absent] for row in rows]


def moodle_worksheet(students, *args, **options):
    return as_csv(moodle_rows(students, *args, **options))


def canvas_download(students):
    download, seen = {}, set()
    for s in students:
        if s.group and s.group in seen:
            continue
        seen.add(s.group)
        name = re.sub(r"\W", "", s.group or s.last + s.first).lower() + "_LATE" * s.late
        for at, (path, data) in enumerate(s.files.items()):
            download[f"{name}_{s.number}_{s.number * 100 + at}_{path}"] = data
    return download


def canvas_gradebook(students, maximum=20, *, others=()):
    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *others]
    head += ["TP réseaux (3141)", "Current Score", "Final Grade"]
    blank = [""] * (4 + len(others))
    rows = [head, ["", *blank, "Manual Posting", "", ""]]
    rows += [["    Points Possible", *blank[:4], *["10.00"] * len(others), f"{maximum:.2f}"]]
    rows[-1] += ["(read only)"] * 2
    for s in students:
        who = [f"{s.last}, {s.first}", s.number, s.code, s.login, "Groupe A"]
        rows.append([*who, *["7.00"] * len(others), s.grade, "70.0", "C"])
    return as_csv(rows, "utf-8")


def brightspace_download(students, joint="/"):
    download = {"index.html": b"<html>comments</html>"}
    for s in students:
        date = format_datetime(s.time, "MMM d, y hmm a", locale="en")
        for path, data in s.files.items():
            download[f"{s.number}-88123 - {s.name} - {date}{joint}{path}"] = data
    return download


def brightspace_grades(students, maximum=20):
    item = f"TP1 Points Grade <Numeric MaxPoints:{maximum} Weight:10>"
    head = ["OrgDefinedId", "Username", "Last Name", "First Name", item, "End-of-Line Indicator"]
    rows = [[f"#{s.code}", f"#{s.login}", s.last, s.first, s.grade, "#"] for s in students]
    return as_csv([head, *rows])


def blackboard_download(students, title="TP_1", word="attempt"):
    download = {}
    for s in students:
        head = f"{title}_{s.login}_{word}_{s.time:%Y-%m-%d-%H-%M-%S}"
        if s.files:
            download[f"{head}.txt"] = f"Name: {s.name} ({s.login})\nAssignment: {title}\n".encode()
        download |= {f"{head}_{path}": data for path, data in s.files.items()}
    return download


def blackboard_grades(students, maximum=20, *, title="TP_1", tabs=False):
    head = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    head += ["Total [Total Pts: up to 20 Score] |664000"]
    head += [f"{title} [Total Pts: {maximum} Score] |664001"]
    rows = [
        [s.last, s.first, s.login, s.code, "", "Yes", "", s.grade or "Needs Grading"]
        for s in students
    ]
    form = {"encoding": "utf-16", "delimiter": "\t"} if tabs else {}
    return as_csv([head, *rows], quoting=csv.QUOTE_ALL, **form)
