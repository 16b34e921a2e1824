"""Makes the people whom a course file lists its staff."""

from grader.course.book import CourseBook
from grader.errors import UserError
from grader.intake.matching import group_key
from grader.intake.tables import file_content
from grader.marking.groups import keep_group_list
from grader.marking.staff import Invitation, Invitee, set_listed_staff
from grader.messages import msg


def appoint(book: CourseBook) -> list[Invitation]:
    """Gives an invitation for each one who has yet to join. Every lab gets the roster's groups."""
    course, roster = book.table.course, book.table.register.roster
    rows = roster.table.rows if roster else ()
    known = {group_key(roster.table.cell(row, "group")) for row in rows} if roster else set()
    for entry in course.staff:
        for group in entry.groups:
            if group_key(group) not in known - {""}:
                said = msg(
                    "course-file.no-such-group", file=course.file, name=entry.name, group=group
                )
                raise UserError(said)
    if course.roster and any(entry.groups for entry in course.staff):
        for column in book.table.columns.values():
            keep_group_list(column.book, file_content(course.roster), str(course.roster))
    listed = (Invitee(entry.name, entry.email, entry.role, entry.groups) for entry in course.staff)
    return set_listed_staff(book, listed)
