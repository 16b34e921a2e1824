"""The short limit on a function whose loop may never end."""

import pytest

from grader.messages import Wording
from grader.sandbox import Stopped
from grader.settings.sandbox import SandboxSettings
from tests.support.sandboxes import open_sandbox, session_of

CODE = """
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(2000))
    return 1

def outer(seconds):
    n = 0
    while n < 1:
        n += spin(seconds)
    return n

def many(count):
    return sum(spin(0.02) for _ in range(count))

def counts(turns, seconds):
    end = time.process_time() + seconds
    for _ in range(1, turns + 1):
        sum(range(2000))
        if time.process_time() > end:
            return 1

def imports():
    while True:
        exec("for _ in range(20): spin(0.02)")
        return 1
"""


@pytest.fixture(scope="module", params=["none", "bubblewrap"])
def watched(request):
    with open_sandbox(request.param, SandboxSettings(loop_cpu=0.2)) as sandbox:
        yield sandbox


def stop_of(function):
    with pytest.raises(Stopped) as stopped:
        function(60)
    assert stopped.value.message.id == "sandbox.cpu"
    return Wording("en")(stopped.value.message)


def test_a_loop_is_stopped_and_placed_and_then_stopped_sooner(watched):
    with session_of(watched, CODE) as session:
        first = stop_of(session.student.outer)
        assert "after 0.2 s" in first
        assert "student.py, line" in first
        session.next_check(cpu=30)
        assert "The limit is 0.2 s, and was shortened" in stop_of(session.student.spin)


def test_many_short_runs_and_loading_are_not_counted(watched):
    with session_of(watched, CODE) as session:
        assert session.student.many(20) == 20
        assert session.student.imports() == 1


def test_a_check_with_its_own_limit_lets_a_slow_loop_finish(watched):
    with session_of(watched, CODE) as session:
        session.next_check(cpu=30)
        assert session.student.outer(0.4) == 1
        session.next_check()
        stop_of(session.student.outer)


def test_a_huge_range_is_an_endless_loop_and_a_shorter_one_is_not(watched):
    with session_of(watched, CODE) as session:
        assert session.student.counts(900_000, 0.4) == 1
        assert "after 0.2 s" in stop_of(lambda seconds: session.student.counts(10**30, seconds))


def test_a_loop_that_sets_a_variable_is_stopped_and_leaves_no_value(watched):
    code = "while True:\n    n = 1\ndef read(_):\n    return n\n"
    with session_of(watched, code) as session:
        for _ in range(2):
            assert "after 0.2 s" in stop_of(session.student.read)
