from contextlib import ExitStack

import pytest

from grader.assignment import load_assignment
from grader.delivery.sync import RoundReport, Sync, connect
from grader.gradebook import Gradebook
from grader.pipeline.classroom import Classroom, open_gradebook
from grader.pipeline.workers import local_workers
from tests.support.assignments import SETTINGS, write_tiny
from tests.support.canvas_site import CanvasSite
from tests.support.moodle_site import MoodleSite


@pytest.fixture(scope="package")
def workers(tmp_path_factory):
    assignment = load_assignment(write_tiny(tmp_path_factory.mktemp("tiny")))
    with local_workers(assignment, "none", 1) as opened:
        yield opened


class Course:
    """An LMS and an output folder. Each `sync` is a run of its own, on the LMS's clock."""

    def __init__(self, site, workers, folder, monkeypatch):
        self.site, self.workers, self.monkeypatch = site, workers, monkeypatch
        self.folder, self.out = folder / "tiny", folder / "out"
        self.pauses = []
        self.set("")

    def set(self, settings):
        write_tiny(self.folder, settings=SETTINGS + settings)

    def book(self):
        return Gradebook.open(self.out)

    def sync(self, *, token=None, rounds=1, **options):
        self.monkeypatch.setenv(self.site.variable, token or self.site.token)
        with ExitStack() as stack:
            lms = stack.enter_context(connect(self.site.page, self.pauses.append))
            book = stack.enter_context(open_gradebook(load_assignment(self.folder), self.out))
            run = Sync(lms, Classroom(book, self.workers), clock=lambda: self.site.now, **options)
            for _ in range(rounds):
                run.round(report := RoundReport())
        self.said = "\n".join(report.remarks)
        return report


@pytest.fixture
def course_on(workers, tmp_path, monkeypatch):
    with ExitStack() as stack:
        yield lambda site: Course(stack.enter_context(site), workers, tmp_path, monkeypatch)


@pytest.fixture(params=[MoodleSite, CanvasSite], ids=["moodle", "canvas"])
def course(request, course_on):
    return course_on(request.param())


@pytest.fixture
def moodle(course_on):
    return course_on(MoodleSite())


@pytest.fixture
def canvas(course_on):
    return course_on(CanvasSite())
