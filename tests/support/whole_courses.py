"""Courses of small labs: as folders filled without judging, and on a real server."""

import os
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

import httpx
from click.testing import CliRunner

from grader.cli import main
from grader.course.file import read_course
from grader.course.opening import open_course
from grader.gradebook import Gradebook
from grader.pipeline.workers import local_workers
from grader.results import Author
from grader.server.course.run import open_course_server
from tests.support.gradebooks import hand_in, result, rubric
from tests.support.servers import ENV

ROSTER = """id,name,email,group
1,Ann Lee,ann@example.edu,A
2,Bob Ray,bob@example.edu,A
3,Cy Roy,cy@example.edu,B
"""
ANN, BOB, CY = Author("1", "Ann Lee"), Author("2", "Bob Ray"), Author("3", "Cy Roy")


def in_days(days):
    """A time as TOML has it."""
    return (datetime.now(UTC) + timedelta(days)).replace(microsecond=0).isoformat()


def write_course(folder, top="", one="", two="", end="", roster=ROSTER):
    """Labs `one`, of weight 1, and `two`, of weight 3. The texts are added to their tables."""
    folder.mkdir(parents=True, exist_ok=True)
    if roster:
        (folder / "roster.csv").write_text(roster, "utf-8")
        top += '\nroster = "roster.csv"'
    text = f"""title = "Algebra"
out = "course"
{top}
[labs.one]
out = "out-one"
{one}
[labs.two]
out = "out-two"
weight = 3
{two}
{end}
"""
    (folder / "course.toml").write_text(text, "utf-8")
    return folder / "course.toml"


def fill(folder, lab, failed_by_student, **settings):
    """An output folder, as if graded. `sorts` is worth 60, `adds` and `explains` 20 each."""
    with Gradebook.for_grading(folder / f"out-{lab}", rubric(**settings)) as book:
        for student, failed in failed_by_student.items():
            hand_in(book, student, outcome=result(*failed.split()))


@contextmanager
def opened(file):
    """The course's gradebook, with what was said in `notes` and each lab's in `labs`."""
    notes = []
    with open_course(read_course(file), notes.extend) as book:
        book.notes, book.labs = notes, {id: c.book for id, c in book.table.columns.items()}
        yield book


def totals(file):
    """Each student's final total, or else what holds it."""
    with opened(file) as book:
        return {
            row.student.id: row.total
            if row.final
            else ", ".join(f"{hold.cause} {hold.lab}".strip() for hold in row.holds)
            for row in book.table.rows()
        }


def grader(*arguments, status=0):
    done = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


@contextmanager
def serving_course(file, env=None, get_workers=None, **options):
    """As `serving`. `invitations` has the link of each member of staff, by name."""
    notes = []
    get_workers = get_workers or (lambda assignment: local_workers(assignment, "none", 1))
    with (
        mock.patch.dict(os.environ, ENV | (env or {})),
        open_course_server(read_course(file), get_workers, say=notes.extend, **options) as server,
    ):
        url = f"http://127.0.0.1:{server.listener.getsockname()[1]}"
        said = (n.removeprefix("Invitation for ").split(": ") for n in notes if "/join/" in n)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60) as client:
                yield SimpleNamespace(
                    url=url,
                    file=file,
                    app=server.app,
                    site=server.site,
                    book=server.site.book,
                    labs={id: lab.book for id, lab in server.site.labs.items()},
                    client=client,
                    login=server.app.state.staff_login,
                    invitations=dict(said),
                )
        finally:
            server.stop()
            thread.join()
