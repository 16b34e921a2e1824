"""`grader forget`: erase one person's data."""

from pathlib import Path

import click

from grader import outputs
from grader.cli.course import open_folder_or_course
from grader.cli.options import PATH
from grader.cli.progress import say
from grader.course import forgetting
from grader.course.book import CourseBook
from grader.course.following import refresh_course
from grader.errors import UserError
from grader.feedback import printable
from grader.intake.enrolment import listed
from grader.messages import label, msg, tell
from grader.support.text import fold


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("student")
@click.option("--allow-again", is_flag=True, help="Let someone who was erased be graded again.")
def forget(folder: Path, student: str, allow_again: bool) -> None:
    """Erase STUDENT, an id or a whole name, from the gradebook and every output in DIR.

    This cannot be undone, and later runs leave them out. A partner keeps the joint work and its
    grade. With a course file as DIR, they are erased from every lab.
    """
    with open_folder_or_course(folder) as book:
        if allow_again:
            if not sum(each.allow_again(student) for each in {book, *book.lab_books}):
                raise UserError(msg("forget.nobody-erased", student=student))
            say([tell("forget.allowed-again", student=student)])
            return
        person = book.find(student)
        who = printable(label(person))
        if fold(student.strip()) not in (fold(person.id), fold(person.name)):
            raise UserError(msg("forget.needs-whole-name", who=who))
        if isinstance(book, CourseBook):
            partners = [label(partner) for partner in forgetting.forget(book, person)]
            kept = forgetting.lookalikes(book, person)
        else:
            partners = [label(book.find(partner)) for partner in outputs.forget(book, person)]
            kept = []
    refresh_course(folder, say)
    say([tell("forget.erased", who=who, folder=folder)])
    say(map(printable, listed(tell("course-file.not-erased"), kept)))
    if partners:
        say([tell("forget.joint-files", partners=", ".join(partners))])
    say([tell("forget.what-remains")])
