"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.assignment.folders import is_course_file
from grader.errors import UserError
from grader.messages import msg
from grader.settings import LANGUAGES

if TYPE_CHECKING:
    from grader.gradebook import Gradebook
    from grader.results import Author

PATH = click.Path(path_type=Path)
BACKEND = click.Choice(["docker", "bubblewrap", "none"])

assignment = click.argument("assignment_name", metavar="ASSIGNMENT")
out = click.option("--out", metavar="DIR", type=PATH, required=True, help="The output folder.")
out_unless_course = click.option(
    "--out", metavar="DIR", type=PATH, help="The output folder. A course file gives its own."
)
sandbox = click.option(
    "--sandbox",
    type=BACKEND,
    default="docker",
    show_default=True,
    help="Where student code runs. With 'none' it can do all that you can.",
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 512),
    help="How many workers. [default: one for each core]",
)
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler."
)
language = click.option(
    "--lang",
    "language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    help="The language of the pages and the terminal. [default: the assignment's]",
)
sandbox_if_any = click.option(
    "--sandbox", type=BACKEND, help="Where the code runs. [default: docker if it runs, else none]"
)


def required_out(out: Path | None) -> Path:
    """--out, for a command that was given no course file."""
    if out is None:
        raise click.MissingParameter(param_hint="'--out'", param_type="option")
    return out


def refuse_course_file(folder: Path) -> None:
    """For a command that is about one lab. The error gives the labs' folders."""
    if is_course_file(folder):
        from grader.course.file import read_course

        folders = [str(lab.folder) for lab in read_course(folder).labs.values()]
        raise UserError(msg("course-file.one-lab-only", file=folder, folders=folders))


def student_in(book: "Gradebook", student: str) -> "Author":
    """The person whom STUDENT names. A course is only read if the lab does not know them."""
    try:
        return book.find(student)
    except UserError:
        from grader.course.opening import find_in_lab

        return find_in_lab(book, student)
