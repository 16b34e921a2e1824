"""Keeps a course and one of its labs in step, during a command that was given the lab's folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.course.file import Course, Lab
from grader.course.opening import Say, join, open_course, place_in_course
from grader.course.outputs import write_table
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import tell
from grader.outputs.render import TABLE


@contextmanager
def following_course(folder: Path, say: Say) -> Iterator[None]:
    """Put the course's dates in force first, and bring its files up to date last.

    It does nothing for a folder that is no lab of a course.
    """
    if place := _place_of(folder):
        join(*place, say).close()
    try:
        yield
    finally:
        refresh_course(folder, say)


def refresh_course(folder: Path, say: Say) -> None:
    """Write the table of this lab's course again, if it has one. A failure is only told."""
    place = _place_of(folder)
    if place and (table := place[0].folder / TABLE).exists():
        try:
            with open_course(place[0], say) as book:
                write_table(book, book.table.rows())
        except UserError as error:
            say([tell("course-file.outdated", table=table, cause=error.message)])


def _place_of(folder: Path) -> tuple[Course, Lab] | None:
    # There may be no gradebook yet. Anything worse is for the command to report.
    with suppress(UserError), Gradebook.open(folder) as book:
        return place_in_course(book)
    return None
