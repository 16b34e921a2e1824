"""One server for each module. Each test has a platform of its own, and so students of its own."""

import pytest

from tests.support.launches import Visitor, connected
from tests.support.servers import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("lti")) as running:
        yield running


@pytest.fixture
def moodle(server):
    with connected(server, "moodle") as lms:
        yield lms


@pytest.fixture
def canvas(server):
    with connected(server, "canvas") as lms:
        yield lms


@pytest.fixture(params=["moodle", "canvas"])
def lms(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def visitor(server):
    with Visitor(server) as browser:
        yield browser


@pytest.fixture
def other(server):
    with Visitor(server) as browser:
        yield browser
