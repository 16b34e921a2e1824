import pytest

from grader.errors import UserError
from tests.support.assignments import HIDDEN, RIGHT, grader_of, judged, statuses, write_tiny

WITH_FIXTURES = '''
import pytest

OPEN = []

@pytest.fixture
def generator(rng):
    OPEN.append(rng)
    yield rng
    OPEN.clear()

@check(part="half", points=1)
def test_shared(rng, generator):
    """A fixture and its check have one generator."""
    assert rng is generator and OPEN

@check(part="half", points=1)
def test_closed(student, request):
    """The fixture was torn down."""
    assert not OPEN and request.getfixturevalue("student") is student
'''


def test_an_authors_own_fixtures_work_beside_the_judges(tmp_path):
    with grader_of(write_tiny(tmp_path, hidden=HIDDEN + WITH_FIXTURES)) as grader:
        for _ in range(2):
            found = statuses(judged(grader, RIGHT))
            assert (found["shared"], found["closed"]) == ("passed", "passed")


@pytest.mark.parametrize(("head", "body"), [("async def", "assert 0"), ("def", "yield")])
def test_a_check_that_would_never_run_is_refused(tmp_path, head, body):
    idle = f'\n@check(part="half", points=1)\n{head} test_idle():\n    """Idle."""\n    {body}\n'
    assignment = write_tiny(tmp_path, hidden=HIDDEN + idle)
    with pytest.raises(UserError, match="would never run"), grader_of(assignment):
        pass
