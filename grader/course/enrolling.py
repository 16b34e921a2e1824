"""Gives the course's students and teams their rows in a lab, before they hand in."""

import json

from grader.course.column import Column
from grader.course.register import SET_APART
from grader.course.table import Table
from grader.gradebook.lti import known_people
from grader.gradebook.renaming import follow_id
from grader.intake.enrolment import listed
from grader.messages import label, tell
from grader.pipeline.class_list import ABSENT
from grader.results import Author

ENROLLED = "enrolled by the course"


def enrol(table: Table, column: Column) -> list[str]:
    """Bring a lab in line with the roster and the teams. Gives lines for the user.

    No hand-in changes hands here: a team is only formed while none of its members has one.
    """
    book, visitors = column.book, known_people(table.home)
    with book.transaction(durable=False):
        column.refresh(visitors)
        if _merge_waiting_rows(column) | _add_rows(table, column) | _name_rows(column):
            column.refresh(visitors)
        # Once `grader grade` has run, the teams are those that it was given.
        too_late = _form_teams(table, column) if book.blob(ABSENT) is None else []
    return listed(tell("course-file.teams-too-late", lab=column.lab.id), too_late)


def _merge_waiting_rows(column: Column) -> bool:
    """A row that waited for a student gives way to the one under which they came.

    What staff decided for it, such as an extension, goes with it.
    """
    if len(column.students) == len(column.cells):
        return False
    waiting = {
        own: heir
        for own, student in column.students.items()
        if own in (student, student + SET_APART)
        for heir in [cell.student for cell in column.cells[student] if cell.student != own][:1]
    }
    handed_in = column.book.attempt_ids(list(waiting))
    merged = [(own, heir) for own, heir in waiting.items() if own not in handed_in]
    for own, heir in merged:
        follow_id(column.book, own, heir)
    return bool(merged)


def _add_rows(table: Table, column: Column) -> bool:
    """Add those who are new on the roster, and take back those who left it with nothing to keep."""
    book, roster = column.book, table.register.people
    earlier = set(json.loads(book.blob(ENROLLED) or b"[]"))
    left = {own for own in earlier if column.students.get(own) not in roster}
    absent = [person for id, person in roster.items() if id not in column.cells]
    erased = table.home.forgotten(p.id for p in absent) | book.forgotten(p.id for p in absent)
    names = book.forgotten_names(person.name for person in absent)
    new = [
        Author(column.own_id(person.id), person.name)
        for person in absent
        if person.id not in erased and person.name not in names
    ]
    if new or left:
        book.withdraw(left)
        book.enrol(new)
        book.put_blob(ENROLLED, json.dumps(sorted(earlier - left | {p.id for p in new})).encode())
    return bool(new or left)


def _name_rows(column: Column) -> bool:
    """A folder named by a login, or a repository, gets its student's name."""
    unnamed = [
        Author(person.id, row.name)
        for person in column.book.versions()
        if (row := column.on_roster(person.id)) and row.name not in ("", person.name, person.id)
        if column.is_nameless(person)
    ]
    if unnamed:
        column.lend_names(unnamed)
    return bool(unnamed)


def _form_teams(table: Table, column: Column) -> list[str]:
    """Gives the teams that came too late, in words."""
    book, roster = column.book, table.register.people
    waiting = {cells[0].student for cells in column.cells.values() if not cells[0].attempt}
    current, too_late = book.teams(list(column.students)), []
    for team in table.register.teams(column.lab):
        members = [column.own_id(student) for student in team if student in column.cells]
        if not members or current.get(members[0]) == sorted(members):
            pass
        elif waiting.issuperset(members):
            book.set_team(members)
        else:
            too_late.append(" + ".join(label(roster[student]) for student in team))
        waiting.difference_update(members)
    for own in waiting:
        if len(current.get(own, ())) > 1 and roster:
            book.set_team([own])
    return too_late
