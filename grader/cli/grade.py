"""`grader grade`: a class, from its folder or LMS download to the output folder."""

import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.assignment import load_assignment
from grader.assignment.folders import is_course_file
from grader.cli import options
from grader.errors import UserError
from grader.messages import digits, msg, tell
from grader.pipeline.launching import get_ready, worker_modules
from grader.settings import Language

if TYPE_CHECKING:
    from grader.sandbox import Backend


@click.command()
@options.assignment
@click.argument("source", metavar="INPUT", type=options.PATH)
@options.out_unless_course
@click.option("--lab", metavar="ID", help="With a course file, the lab to grade.")
@options.sandbox
@options.jobs
@options.cluster
@options.language
@click.option(
    "--roster", metavar="FILE", type=options.PATH, help="The LMS's worksheet, or a class list."
)
@click.option("--groups", metavar="FILE", type=options.PATH, help="Who works with whom.")
@click.option(
    "--only", metavar="STUDENT", multiple=True, help="Grade just this student, afresh. Repeatable."
)
@click.option(
    "--handout",
    "handouts",
    metavar="FILE",
    type=options.PATH,
    multiple=True,
    help="Your own sheet: its text earns nothing. Repeatable.",
)
@click.option(
    "--compare-with",
    metavar="OLD_DIR",
    type=options.PATH,
    help="List whose grade differs from that in this folder, and why.",
)
def grade(
    assignment_name: str,
    source: Path,
    out: Path | None,
    sandbox: "Backend",
    jobs: int | None,
    language: Language | None,
    roster: Path | None = None,
    groups: Path | None = None,
    only: Sequence[str] = (),
    handouts: Sequence[Path] = (),
    compare_with: Path | None = None,
    cluster: str | None = None,
    lab: str | None = None,
) -> None:
    """Grade every hand-in of INPUT, and write grades, pages and the gradebook into DIR.

    ASSIGNMENT is a bundled name, such as mlp, or a folder. INPUT is an LMS download, or a folder
    with one folder, archive or file for each student. A second run grades only what changed.

    With a course file as ASSIGNMENT, the lab takes the course's roster, teams and dates.
    """
    started = time.perf_counter()
    given_name, in_course = assignment_name, None
    if is_course_file(assignment_name):
        from grader.course.grading import lab_to_grade

        if out:
            raise UserError(msg("course-file.no-out"))
        in_course = lab_to_grade(Path(assignment_name), lab)
        assignment_name, out = in_course.lab.assignment, in_course.lab.folder
        language = language or in_course.course.language
    elif lab:
        raise UserError(msg("course-file.lab-needs-course", name=assignment_name))
    out, assignment = options.required_out(out), load_assignment(assignment_name)
    first_run = not out.exists()
    if first_run and not cluster:
        get_ready(worker_modules(sandbox))
    # Only now, so that these imports and the workers' take place side by side.
    from grader.cli.progress import progress, say
    from grader.course.following import refresh_course
    from grader.feedback import class_summary
    from grader.gradebook import Gradebook
    from grader.intake import read_input, read_upload
    from grader.outputs import compare, read_back, write_outputs
    from grader.pipeline.class_list import class_list
    from grader.pipeline.classroom import Classroom, open_gradebook
    from grader.pipeline.run import grade_entries, left_over, only_of
    from grader.pipeline.workers import open_workers

    entries = read_input(source)
    if out.resolve().is_relative_to(source.resolve()):
        raise UserError(msg("grade.out-inside-input", out=out, source=source))
    given = {
        f"{number}/{name}": data  # the sheets of two labs may have one name
        for number, path in enumerate(handouts, 1)
        for name, data in read_upload(path).items()
    }
    if compare_with and compare_with.resolve() == out.resolve():
        raise UserError(msg("grade.compare-with-itself"))

    with ExitStack() as stack:
        stack.callback(refresh_course, out, say)
        old = stack.enter_context(Gradebook.open(compare_with)) if compare_with else None
        coming = len(entries) if first_run else 0
        with progress(tell("progress.sandbox"), None):
            opened = open_workers(assignment, sandbox, jobs, cluster, say, coming)
            workers = stack.enter_context(opened)
        if not (in_course or first_run):
            from grader.course.grading import course_of_folder

            in_course = course_of_folder(out, say)
        if in_course:
            in_course.join(say)
        book = stack.enter_context(open_gradebook(assignment, out, language, given))
        if in_course:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            roster, groups = in_course.lists(book, roster, groups, scratch, say)
        # Marks were typed for the rows as they are, and a new roster may replace some of those.
        # A wrong cell is reported at the end.
        with suppress(UserError):
            say(read_back(book))
        people = class_list(book, entries, roster, groups)
        say(people.notes)
        entries = only_of(book, people.entries, only) if only else people.entries

        classroom = Classroom(book, workers)
        with progress(tell("progress.grading"), len(entries)) as advance:
            notes = grade_entries(classroom, people, entries, bool(only), advance)
        workers.release()
        notes += left_over(book, people)
        if in_course:
            in_course.enrol(say)
        with progress(tell("progress.pages"), None):
            say(write_outputs(book))

        tally = classroom.tally
        say(notes)
        say(class_summary(book.rubric, book.grades()).splitlines())
        if old:
            moves = [str(move) for move in compare(old, book)]
            say([tell("grade.moves", compare_with=compare_with, count=len(moves))])
            say(line for move in moves for line in move.splitlines())
        unchanged = tell("grade.unchanged", reused=tally.reused) if tally.reused else ""
        seconds = time.perf_counter() - started
        took = digits(f"{seconds:.1f}")
        say(
            [
                tell(
                    "grade.done",
                    n=tally.judged,
                    unchanged=unchanged,
                    seconds=took,
                    page=out / "index.html",
                )
            ]
        )
        reviewed = Path(given_name) if is_course_file(given_name) else out
        command = shlex.join(["grader", "review", reviewed.as_posix()])
        say([tell("review.command.named", command=command)])
    if tally.faults:
        sys.exit(1)
