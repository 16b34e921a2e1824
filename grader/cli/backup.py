"""`grader backup`: one file from which a whole output folder can be made again."""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.course import open_folder_or_course
from grader.cli.progress import say
from grader.course.book import CourseBook
from grader.course.file import usual_folder
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.database import FILE, OWNER_ONLY
from grader.messages import msg, os_cause, tell
from grader.outputs import read_back


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.argument("target", metavar="FILE", type=options.PATH)
def backup(folder: Path, target: Path) -> None:
    """Copy DIR's gradebook to FILE, safely even while a server writes to it.

    To restore it, put FILE in an empty folder as gradebook.sqlite, and run `grader adjust` on it.
    With a course file as DIR, FILE is a new folder, which gets the gradebooks of all its labs too.
    """
    with open_folder_or_course(folder) as book:
        if isinstance(book, CourseBook):
            target.mkdir()
            _copy(book, target / FILE)
            for lab, column in book.table.columns.items():
                usual_folder(target, lab).mkdir(parents=True)
                _copy(column.book, usual_folder(target, lab) / FILE)
            said = tell("backup.wrote-course", target=target, folder=book.folder, file=folder)
        else:
            _copy(book, target)
            said = tell("backup.wrote", target=target)
    say([said])


def _copy(book: Gradebook, target: Path) -> None:
    try:
        say([] if book.of_course else read_back(book))
    except UserError as error:  # a wrong cell must not cost anyone their backup
        say(str(error).splitlines())
    try:
        target.touch(mode=OWNER_ONLY, exist_ok=False)
    except OSError as error:
        raise UserError(msg("backup.cannot-create", target=target, cause=os_cause(error))) from None
    try:
        book.backup(target)
    except BaseException:
        target.unlink()
        raise
