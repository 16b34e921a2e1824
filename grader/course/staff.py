"""Makes the people whom a course file lists its staff."""

import csv
import io

from grader.course.book import CourseBook
from grader.course.column import Column
from grader.errors import UserError
from grader.intake.matching import group_key
from grader.marking.groups import keep_group_list
from grader.marking.staff import Invitation, Invitee, set_listed_staff
from grader.messages import msg


def appoint(book: CourseBook) -> list[Invitation]:
    """Gives an invitation for each one who has yet to join. Every lab gets the roster's groups."""
    course, groups = book.table.course, book.table.register.groups()
    known = set(map(group_key, groups.values()))
    for entry in course.staff:
        for group in entry.groups:
            if group_key(group) not in known:
                raise UserError(
                    msg("course-file.no-such-group", file=course.file, name=entry.name, group=group)
                )
    for column in book.table.columns.values() if groups else ():
        keep_group_list(column.book, _group_list(book, column, groups), str(course.roster))
    listed = (Invitee(entry.name, entry.email, entry.role, entry.groups) for entry in course.staff)
    return set_listed_staff(book, listed)


def _group_list(book: CourseBook, column: Column, groups: dict[str, str]) -> bytes:
    """Under the lab's own ids, and without anyone who was erased from it."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["id", "name", "group"])
    for student, group in groups.items():
        if student in column.cells:
            writer.writerow(
                [column.own_id(student), book.table.register.people[student].name, group]
            )
    return text.getvalue().encode()
