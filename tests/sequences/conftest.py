import pytest

from tests.support.terms import shared_workers


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with shared_workers(tmp_path_factory.mktemp("sums")) as assignment_and_workers:
        yield assignment_and_workers
