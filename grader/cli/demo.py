"""`grader demo`: a generated class, graded from start to end."""

import tempfile
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.authoring.demo import write_class
from grader.cli import options
from grader.cli.grade import grade
from grader.cli.progress import progress, say
from grader.messages import tell
from grader.pipeline.jobs import best_backend
from grader.sandbox import Backend
from grader.settings import Language

ASSIGNMENT = "mlp"


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    type=options.PATH,
    default="grader-demo",
    show_default=True,
    help="The output folder.",
)
@options.sandbox_if_any
@options.jobs
@options.language
@click.pass_context
def demo(
    context: click.Context,
    out: Path,
    sandbox: Backend | None,
    jobs: int | None,
    language: Language | None,
) -> None:
    """Grade a made-up class: right solutions, common mistakes, a crash and an endless loop."""
    assignment = load_assignment(ASSIGNMENT)
    if sandbox is None:
        with progress(tell("progress.sandbox"), None):
            sandbox, why = best_backend(assignment)
        say([why] if why else [])
    if sandbox == "none":
        say([tell("demo.no-sandbox")])
    with tempfile.TemporaryDirectory() as hand_ins:
        write_class(assignment, Path(hand_ins))
        context.invoke(
            grade,
            assignment_name=str(assignment.folder),
            source=Path(hand_ins),
            out=out,
            sandbox=sandbox,
            jobs=jobs,
            language=language,
        )
