from contextlib import ExitStack
from functools import cache

import pytest

from tests.support.sandboxes import ISOLATED, UNCONFINED, open_sandbox


@pytest.fixture(scope="package")
def warm():
    """One sandbox of each kind serves all the tests, as it serves a whole class."""
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(open_sandbox(kind)))


@pytest.fixture(params=ISOLATED)
def isolated(request, warm):
    return warm(request.param)


@pytest.fixture(params=ISOLATED + UNCONFINED)
def sandbox(request, warm):
    return warm(request.param)


@pytest.fixture(scope="package")
def local():
    """For what does not depend on the back end."""
    from grader.settings.sandbox import SandboxSettings

    with open_sandbox("none", SandboxSettings()) as sandbox:
        yield sandbox
