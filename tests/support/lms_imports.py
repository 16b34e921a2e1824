"""Models of what each LMS does with an imported file, traps included.

They follow the systems' published source or documentation, and share no code with the exporter.
Each takes the students that the LMS holds and gives number → the grade that it would store.
"""

import csv
import io
import re
import zipfile
from datetime import datetime, timedelta

from tests.support.lms_files import MOODLE_WORDS


def _rows(text, **dialect):
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    assert all(len(row) == len(header) for row in rows), "a row has another number of cells"
    return header, rows


def _php_number(cell, language):
    """The language's decimal mark becomes a dot, and then the leading number counts."""
    cell = cell.replace(",", ".") if language == "fr" else cell
    return float(re.match(r"-?\d*\.?\d*", cell)[0] or 0)


def _php_time(cell):
    for spelling in ("%A, %d %B %Y, %I:%M %p", "%Y-%m-%d %H:%M"):
        try:
            return datetime.strptime(cell, spelling)
        except ValueError:
            continue
    return datetime(1970, 1, 1)


def moodle_import(data, students, language="en", maximum=20):
    """Also sets each student's `comment`, as the import would."""
    text = data.decode("utf-8-sig")
    assert '\\"' not in text, "PHP reads this as an escaped quote"
    header, rows = _rows(text)
    words = MOODLE_WORDS[language]
    headings = words["head"].split("|")
    identifier, grade, modified = (header.index(headings[at]) for at in (0, 5, 9))
    held, stored = {str(student.number): student for student in students}, {}
    for row in rows:
        student = held.get(row[identifier][len(words["participant"]) :])
        if student is None:
            continue
        if student.graded_at and student.graded_at > _php_time(row[modified]) + timedelta(
            minutes=1
        ):
            continue
        if headings[10] in header[1:]:
            student.comment = row[header.index(headings[10])]
        points = _php_number(row[grade], language)
        if row[grade] and 0 <= points <= maximum and not student.locked:
            stored[student.number] = points
    return stored


def moodle_feedback(data, students, *, old=False):
    """Number → page. From 4.1, a group assignment knows groups' numbers only."""
    receivers = {}
    for student in students:
        key = student.group_id if student.group and not old else student.number
        receivers.setdefault(str(key), []).append(student.number)
    pages = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            pieces = name.split("_", 4)
            if (
                name[0] not in ".~"
                and len(pieces) == 5
                and pieces[2:4] == ["assignsubmission", "file"]
            ):
                pages |= dict.fromkeys(receivers.get(pieces[1], ()), archive.read(name))
    return pages


def canvas_import(data, students, column="TP réseaux (3141)", maximum=20):
    """An erased grade is None."""
    header, rows = _rows(data.decode())
    assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert header[5:] == [column], "any other assignment's cells would be imported too"
    held, stored = {str(student.number) for student in students}, {}
    for row in rows:
        if "Points Possible" in row[0]:
            assert float(row[5]) == maximum, "this would change the assignment's maximum"
        elif row[0]:
            assert row[1] in held, "Canvas would fall back on the first student of that name"
            stored[int(row[1])] = float(row[5]) if row[5] else None
    return stored


def canvas_feedback(data, students):
    pages = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            user, attachment = [int(piece) for piece in name.split("_") if piece.isdigit()][:2]
            owner = next(student for student in students if student.number == user)
            if 0 <= attachment - user * 100 < len(owner.files):
                team = [s for s in students if s is owner or (s.group and s.group == owner.group)]
                pages |= {student.number: archive.read(name) for student in team}
    return pages


def brightspace_import(data, students, maximum=20):
    header, rows = _rows(data.decode("utf-8-sig"))
    assert header[-1] == "End-of-Line Indicator" and all(row[-1] == "#" for row in rows)
    [at] = [at for at, heading in enumerate(header) if heading.startswith("TP1 Points Grade")]
    held = {student.code: student.number for student in students}
    key = header.index("OrgDefinedId")
    return {held[row[key].lstrip("#")]: min(maximum, float(row[at])) for row in rows}


def blackboard_import(data, students, *, tabs=False):
    text = data.decode("utf-16" if tabs else "utf-8-sig")
    header, rows = _rows(text, delimiter="\t" if tabs else ",")
    new = set(header) - {"Last Name", "First Name", "Username", "Student ID"}
    [column] = new
    assert column.endswith("|664001"), "Blackboard would create a text column"
    held = {student.login: student.number for student in students}
    return {held[row[header.index("Username")]]: float(row[header.index(column)]) for row in rows}
