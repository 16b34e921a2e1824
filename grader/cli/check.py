"""`grader check`: the public checks on one hand-in."""

import sys
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.feedback import all_public_pass, check_summary, student_page
from grader.pipeline.selfcheck import self_check
from grader.pipeline.submission import Grader
from grader.sandbox import Backend, prepare
from grader.settings import Language


@click.command()
@options.assignment
@click.argument("path", type=options.PATH)
@click.option(
    "--sandbox",
    type=options.BACKEND,
    default="none",
    show_default=True,
    help="Choose docker for code that is not your own.",
)
@options.language
@click.option("--page", metavar="FILE", type=options.PATH, help="Also write the feedback page.")
def check(
    assignment_name: str, path: Path, sandbox: Backend, language: Language | None, page: Path | None
) -> None:
    """Run the public checks on PATH: a folder, an archive or a file. Exit 0 if all pass."""
    assignment = load_assignment(assignment_name)
    environment = prepare(sandbox, assignment.settings.sandbox, assignment.folder)
    with Grader(assignment, environment) as grader:
        rubric, grade = self_check(grader, path)
    click.echo(check_summary(rubric, grade, language, encoding=sys.stdout.encoding or "utf-8"))
    if page:
        page.write_text(student_page(rubric, grade, language, self_check=True), "utf-8")
    sys.exit(0 if all_public_pass(grade) else 1)
