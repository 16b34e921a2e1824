from contextlib import ExitStack

import pytest

from grader.assignment import load_assignment
from grader.pipeline.workers import local_workers
from tests.support.assignments import write_tiny
from tests.support.canvas_site import CanvasSite
from tests.support.courses import Course
from tests.support.moodle_site import MoodleSite


@pytest.fixture(scope="package")
def workers(tmp_path_factory):
    assignment = load_assignment(write_tiny(tmp_path_factory.mktemp("tiny")))
    with local_workers(assignment, "none", 1) as opened:
        yield opened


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
