from types import SimpleNamespace

import pytest

from grader.errors import GraderFault, UserError
from tests.support.assignments import (
    HIDDEN,
    RIGHT,
    SQUARES,
    grader_of,
    judged,
    statuses,
    write_tiny,
)

PASSED = {"two": "passed", "any": "passed", "half": "passed"}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    with grader_of(write_tiny(tmp_path_factory.mktemp("tiny"))) as grader:
        yield grader


def with_check(folder, body, decorator='part="half", points=1', arguments="student"):
    extra = f'\n@check({decorator})\ndef test_extra({arguments}):\n    """Extra."""\n    {body}\n'
    return grader_of(write_tiny(folder, hidden=HIDDEN + extra))


def test_a_failure_does_not_stay_for_the_next_submission(tiny):
    results = [statuses(judged(tiny, code)) for code in (RIGHT, SQUARES, RIGHT)]
    assert results == [PASSED, PASSED | {"any": "failed"}, PASSED]


def test_inputs_are_the_same_for_the_same_hand_in_and_new_for_a_changed_one(tiny):
    def inputs(code, secret=b"one"):
        return judged(tiny, code, secret=secret).outcomes[1].mismatch.expected

    assert inputs(SQUARES) == inputs(SQUARES)
    assert inputs(SQUARES) != inputs(SQUARES + "# changed\n")
    assert inputs(SQUARES) != inputs(SQUARES, b"another gradebook")


def test_an_exception_gives_the_students_own_file_and_line(tiny):
    raised = judged(tiny, RIGHT.replace("x / 2", "x / 0")).outcomes[2].raised
    assert (raised.type, raised.file, raised.line) == ("ZeroDivisionError", "work.py", 5)


def test_an_endless_loop_costs_only_the_checks_that_call_it(tiny):
    result = judged(tiny, RIGHT.replace("return 2 * x", "while True: pass"))
    assert statuses(result) == {"two": "failed", "any": "failed", "half": "passed"}
    assert result.outcomes[0].message.id == "sandbox.cpu"


@pytest.mark.parametrize(
    "value", ["Yes()", "[Yes()]", "float('nan')", "None", "'4'", "[[4], 4]", "4j", "{'a': Yes()}"]
)
def test_nothing_but_the_right_number_passes(tiny, value):
    always = "class Yes:\n    __eq__ = __le__ = lambda *_: True\n    __float__ = lambda _: 4.0\n"
    result = judged(tiny, always + RIGHT.replace("x / 2", value))
    assert statuses(result) == PASSED | {"half": "failed"}


def test_only_the_parts_asked_for_are_judged(tiny):
    assert statuses(judged(tiny, RIGHT, frozenset({"half"}))) == {"half": "passed"}


def test_a_check_waits_for_the_one_it_needs_and_names_it(tmp_path):
    needing = 'part="half", points=1, needs=[test_any]'
    with with_check(tmp_path, "student.half(1)", needing) as grader:
        assert judged(grader, RIGHT).outcomes[-1].status == "passed"
        last = judged(grader, SQUARES, frozenset({"half"})).outcomes[-1]
    assert (last.status, last.credit, last.waits_for) == ("waiting", 0, ("any",))


def test_a_bug_in_a_check_is_a_fault_with_its_line_and_never_a_zero(tmp_path):
    body = "assert student.half(8) == 4 or undefined_name"
    with with_check(tmp_path, body) as grader:
        with pytest.raises(GraderFault, match=r"test_hidden\.py, line 18: NameError"):
            judged(grader, RIGHT.replace("x / 2", "x"))
        assert set(statuses(judged(grader, RIGHT)).values()) == {"passed"}


def test_a_plain_assert_fails_the_check_and_shows_none_of_its_source(tmp_path):
    with with_check(tmp_path, "assert student.half(8) == 77777, 'secret words'") as grader:
        result = judged(grader, RIGHT)
    assert result.outcomes[-1].status == "failed"
    assert "77777" not in repr(result)
    assert "secret words" not in repr(result)


def test_an_unknown_fixture_is_refused_before_any_grading(tmp_path):
    with (
        pytest.raises(UserError, match=r"test_hidden\.py, line 15: there is no fixture 'pupil'"),
        with_check(tmp_path, "pass", arguments="pupil"),
    ):
        pass


def test_a_conftest_in_the_working_folder_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "conftest.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    monkeypatch.chdir(tmp_path)
    with grader_of(write_tiny(tmp_path / "assignment")) as grader:
        assert statuses(judged(grader, RIGHT)) == PASSED
    assert not (tmp_path / "ran").exists()


def test_the_users_own_settings_for_pytest_are_left_aside(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    monkeypatch.setenv("PYTEST_PLUGINS", "no_such_plugin")
    with grader_of(write_tiny(tmp_path)) as grader:
        assert statuses(judged(grader, RIGHT)) == PASSED


def test_a_python_that_skips_asserts_judges_nobody(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "grader.judge.suite.sys", SimpleNamespace(flags=SimpleNamespace(optimize=1))
    )
    with pytest.raises(UserError, match="PYTHONOPTIMIZE"), grader_of(write_tiny(tmp_path)):
        pass
