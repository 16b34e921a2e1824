"""`grader demo`: a generated class, graded from start to end."""

import shlex
import tempfile
from pathlib import Path

import click

from grader.assignment import Assignment, load_assignment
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
@click.option("--course", "is_course", is_flag=True, help="A course of nn-intro and mlp.")
@options.sandbox_if_any
@options.jobs
@options.language
@click.pass_context
def demo(
    context: click.Context,
    out: Path,
    is_course: bool,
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

    def grade_class(assignment: Assignment, name: Path, **where: object) -> None:
        with tempfile.TemporaryDirectory() as hand_ins:
            write_class(assignment, Path(hand_ins))
            given = {"sandbox": sandbox, "jobs": jobs, "language": language, **where}
            context.invoke(grade, assignment_name=str(name), source=Path(hand_ins), **given)

    if not is_course:
        grade_class(assignment, assignment.folder, out=out)
        return
    from grader.authoring.demo_course import write_course
    from grader.cli.course import course
    from grader.course.file import read_course

    file = write_course(out, language or "en")
    for lab in read_course(file).labs.values():
        say(["", lab.id, "=" * len(lab.id)])
        grade_class(load_assignment(lab.assignment), file, lab=lab.id)
    say([""])
    context.invoke(course, folder=file)
    command = shlex.join(["grader", "review", file.as_posix()])
    say([tell("review.command.named", command=command)])
