"""`grader export`: write the files that an LMS imports."""

from functools import partial
from pathlib import Path

import click

from grader.cli.course import open_folder_or_course
from grader.cli.options import PATH
from grader.cli.progress import say
from grader.course.book import CourseBook
from grader.course.exporting import refresh_for_export
from grader.course.following import following_course
from grader.delivery.export import run as exporting
from grader.delivery.export.grade_file import grade_files


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--to",
    "lms",
    required=True,
    type=click.Choice(list(grade_files()), case_sensitive=False),
    help="The LMS.",
)
@click.option("--out", required=True, metavar="FOLDER", type=PATH, help="Where the files go.")
@click.option(
    "--roster",
    metavar="FILE",
    type=PATH,
    help="The LMS's own worksheet or gradebook export. By default, the one given to `grade`.",
)
@click.option("--column", default="", metavar="TITLE", help="The assignment's column in that file.")
@click.option("--accept-changes", is_flag=True, help="Send grades that changed since an export.")
@click.option("--overwrite", is_flag=True, help="Replace grades that were set in the LMS.")
@click.option("--again", is_flag=True, help="Include the grades that were exported earlier.")
@click.option("--as-graded", is_flag=True, help="Go on though the assignment was edited since.")
def export(
    folder: Path,
    lms: str,
    out: Path,
    roster: Path | None,
    column: str,
    accept_changes: bool,
    overwrite: bool,
    again: bool,
    as_graded: bool,
) -> None:
    """Fill in the LMS's grade file from DIR, and pack the feedback pages.

    Whoever is ungraded, in review or already graded in the LMS is left out. A grade that has been
    exported is frozen, and a later export holds only what is new or accepted.

    With a course file as DIR, the grades are the course's totals.
    """
    with following_course(folder, say), open_folder_or_course(folder) as book:
        report = exporting.export(
            book,
            lms,
            out,
            roster,
            column_title=column,
            accept=accept_changes,
            overwrite=overwrite,
            again=again,
            as_graded=as_graded,
            refresh=partial(refresh_for_export, book) if isinstance(book, CourseBook) else None,
        )
    say(report.lines)
