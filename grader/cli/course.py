"""`grader course`: a course's table, with no server."""

from contextlib import AbstractContextManager
from pathlib import Path

import click

from grader.assignment.folders import is_course_file
from grader.cli import options
from grader.cli.progress import say
from grader.cli.reviews import edits_since_grading
from grader.course.exporting import read_spreadsheets
from grader.course.file import read_course
from grader.course.opening import open_course
from grader.course.outputs import summary, write_table
from grader.course.zeros import give_zeros
from grader.feedback import printable
from grader.gradebook import Gradebook
from grader.intake.enrolment import listed
from grader.marking import current_user
from grader.messages import tell
from grader.outputs import write_outputs
from grader.outputs.render import INDEX, TABLE


@click.command()
@click.argument("folder", metavar="COURSE_FILE", type=options.PATH)
@click.option(
    "--zero",
    metavar="LAB",
    multiple=True,
    help="Give 0 in this lab to all who handed in nothing by their due date. Repeatable.",
)
@click.option("--by", metavar="NAME", help="Who decides. By default, your login name.")
def course(folder: Path, zero: tuple[str, ...], by: str | None) -> None:
    """Print the table of students against labs, and write it as index.html and grades.csv."""
    plan = read_course(folder)
    labs = [plan.lab(id).id for id in zero]
    with open_course(plan, say) as book:
        say(read_spreadsheets(book))
        for lab in labs:
            column = book.table.columns[lab]
            given = give_zeros(book.table, column, by=by or current_user())
            said = listed(tell("course-file.zeros", lab=lab), map(column.book.find, given))
            say(map(printable, said or [tell("course-file.no-zero", lab=lab)]))
            if not plan.roster:
                unknown = (p for id, p in book.table.people.items() if id not in column.cells)
                say(map(printable, listed(tell("course-file.zeros-need-roster", lab=lab), unknown)))
            say(write_outputs(column.book, given))
        rows = book.table.rows()
        write_table(book, rows)
        say(summary(book.table, rows))
        say(edits_since_grading(book))
    say([tell("course-file.wrote", page=plan.folder / INDEX, table=plan.folder / TABLE)])


def open_folder_or_course(path: Path) -> AbstractContextManager[Gradebook]:
    """The gradebook of an output folder, or of the course whose file this is."""
    return open_course(read_course(path), say) if is_course_file(path) else Gradebook.open(path)
