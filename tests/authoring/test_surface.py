"""Checks on text, dicts, exceptions and objects, as an assignment without arrays writes them."""

import msgspec
import numpy as np
import pytest

from grader.feedback.words import Words
from grader.judge import Answer, expect, fail, msg
from grader.judge.verdicts import Failure
from grader.messages import Wording
from tests.support.assignments import grader_of, judged, write_tiny

CHECKS = '''
import operator
from grader.judge import apply, check, expect, raises

@check(part="half", points=1)
def test_refusal(student):
    """Refuses."""
    with raises(ValueError, "half('a')"):
        student.half("a")

@check(part="double", points=1)
def test_operators(student):
    """Adds and prints."""
    expect(apply(str, apply(operator.add, student.double(1), 3))).equals("five")
'''


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    with grader_of(write_tiny(tmp_path_factory.mktemp("tiny"), hidden=CHECKS)) as grader:
        yield lambda code: {outcome.check: outcome for outcome in judged(grader, code).outcomes}


def test_an_exception_passes_if_it_is_of_the_kind_asked_for(tiny):
    def outcome(body):
        return tiny(f"class Mine(ValueError): ...\ndef half(x):\n    {body}")["refusal"]

    assert outcome("raise ValueError").status == outcome("raise Mine").status == "passed"
    assert (outcome("x / 2").raised.type, outcome("x / 2").raised.line) == ("TypeError", 3)
    assert Wording("en")(outcome("return ValueError()").message) == (
        "The exception ValueError was expected for `half('a')`. Your code raised none."
    )


def test_an_operator_runs_the_students_own_method(tiny):
    code = "class double:\n def __init__(s, n): pass\n def __add__(s, n): return s\n"
    assert tiny(code)["operators"].status == "failed"
    assert tiny(code + " def __str__(s): return 'five'")["operators"].status == "passed"


def shown(value, expected):
    with pytest.raises(Failure) as caught:
        expect(value).equals(expected)
    return caught.value.mismatch.expected.text, caught.value.mismatch.got.text


def test_a_difference_is_shown_as_python_writes_it_even_far_into_a_long_value():
    assert shown(False, True) == ("True", "False")
    assert shown(1234568, np.int64(1234567)) == ("1234567", "1234568")
    many = dict.fromkeys(range(500), 1)
    assert shown(many | {250: 2}, many) == ("{250: 1, …}", "{250: 2, …}")
    expected, got = shown("a" * 900 + "X" + "b" * 900, "a" * 900 + "Y" + "b" * 900)
    assert "aYb" in expected and "aXb" in got and len(got) <= 200


def test_an_answer_ignores_the_order_of_dicts_and_sets_but_not_their_contents():
    answer = Answer.of({"a": (1, 2), "b": {3, "x"}})
    assert answer.agrees(Answer.of({"b": {"x", 3.0}, "a": np.array([1, 2])}))
    assert not answer.agrees(Answer.of({"a": (2, 1), "b": {3, "x"}}))
    assert not Answer.of("1").agrees(Answer.of(1))


@pytest.mark.parametrize("value", [np.int64(3), np.eye(2), 10**30, "\ud800", {"a": 1}, None, 1j])
def test_a_message_can_be_stored_and_worded_whatever_it_is_given(value):
    message = msg("judge.code", code=value)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=type(message))
    assert Wording("fr")(stored) == Wording("fr")(message) != "``"


def test_plain_text_marks_code_and_is_never_markup():
    with pytest.raises(Failure) as caught:
        fail("`f(x)` gave <b>{n}</b>, not `2`.")
    html = Words("fr", {})(caught.value.message)
    assert html == "<code>f(x)</code> gave &lt;b&gt;{n}&lt;/b&gt;, not <code>2</code>."
