"""`grader sync`: between an LMS's API and the output folder, once or for as long as it runs."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.cli.progress import progress, say
from grader.course.following import following_course
from grader.delivery.sync import RoundReport, Sync, connect
from grader.errors import GraderFault, UserError
from grader.messages import tell
from grader.pipeline.classroom import Classroom, open_gradebook
from grader.pipeline.workers import open_workers
from grader.sandbox import Backend
from grader.settings import Language


@click.command()
@options.assignment
@click.argument("url")
@options.out
@click.option("--dry-run", is_flag=True, help="Pull and grade, but only list what would be sent.")
@click.option("--watch", is_flag=True, help="Go on until Ctrl-C.")
@click.option(
    "--every",
    metavar="SECONDS",
    type=click.IntRange(1, 86_400),
    default=60,
    show_default=True,
    help="The pause between two rounds of --watch.",
)
@options.sandbox
@options.jobs
@options.cluster
@options.language
def sync(
    assignment_name: str,
    url: str,
    out: Path,
    dry_run: bool,
    watch: bool,
    every: int,
    sandbox: Backend,
    jobs: int | None,
    cluster: str | None,
    language: Language | None,
) -> None:
    """Pull new attempts from Moodle or Canvas, grade them, and push grades and pages back.

    URL is the address of the assignment's page in the LMS. The token is read from
    GRADER_MOODLE_TOKEN or GRADER_CANVAS_TOKEN. A grade that a person set there is left alone.
    """
    with ExitStack() as stack:
        if watch:  # first, so that the workers still see the interruption and stop at once
            stack.enter_context(suppress(KeyboardInterrupt))
        lms = stack.enter_context(connect(url))
        assignment = load_assignment(assignment_name)
        say([tell("line.named", name=lms.title, value=lms.terms().title)])
        with progress(tell("progress.sandbox"), None):
            workers = stack.enter_context(open_workers(assignment, sandbox, jobs, cluster, say))
        stack.enter_context(following_course(out, say))
        book = stack.enter_context(open_gradebook(assignment, out, language))
        run = Sync(lms, Classroom(book, workers), dry_run=dry_run)
        if watch:
            _watch(run.round, dry_run, every)
        report = RoundReport()
        try:
            with progress(tell("progress.sync"), None):
                run.round(report)
        finally:
            say([*_pushes(report, dry_run), *report.remarks, _total(report, dry_run)])
    if not watch and report.faults:
        sys.exit(1)


def _watch(round_: Callable[[RoundReport], None], dry_run: bool, every: int) -> None:
    """Says only what is new. An error ends its round, since someone may yet put it right."""
    said: set[str] = set()
    while True:
        report = RoundReport()
        try:
            round_(report)
        except (UserError, GraderFault) as error:
            report.notes.append(str(error))
        finally:
            pushes = _pushes(report, dry_run)
            lines = [line for line in (*pushes, *report.remarks) if line not in said]
            said = {*report.remarks, *(pushes if dry_run else ())}
            if lines or report.pulled:
                say([*lines, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {_total(report, dry_run)}"])
        time.sleep(every)


def _pushes(report: RoundReport, dry_run: bool) -> list[str]:
    said = "syncing.would-send" if dry_run else "syncing.sent"
    return [tell(said, line=line) for line in report.sent]


def _total(report: RoundReport, dry_run: bool) -> str:
    said = "syncing.total-dry-run" if dry_run else "syncing.total"
    return tell(said, pulled=report.pulled, sent=len(report.sent))
