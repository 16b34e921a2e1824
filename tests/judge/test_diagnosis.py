from hypothesis import given
from hypothesis import strategies as st

from grader.judge import Answer
from grader.judge.diagnosis import Known, Signatures, diagnose
from grader.results import MistakeInfo
from grader.settings import Text

RIGHT = {name: Answer("right") for name in "abcdef"}


def known(name, any_answer=(), **answers):
    info = MistakeInfo(name, Text(en=name), Text(en=""), Text(en=""))
    return Known(info, ("part",), any_answer, ({k: Answer(v) for k, v in answers.items()},))


def named(mistakes, absent="", **answers):
    signature = {k: v for k, v in RIGHT.items() if k not in absent}
    signature |= {name: Answer(value) for name, value in answers.items()}
    return sorted(d.mistake for d in diagnose(signature, Signatures(RIGHT, tuple(mistakes))))


@given(st.sets(st.sampled_from("abcdef"), max_size=5))
def test_independent_mistakes_are_all_named_and_no_other(made):
    catalogue = [known(name, **{name: "wrong"}) for name in RIGHT]
    assert named(catalogue, **dict.fromkeys(made, "wrong")) == sorted(made)


def test_a_guess_is_named_among_three_mistakes_but_not_among_four():
    catalogue = [known(name, (name,), **{name: "x"}) for name in RIGHT]
    assert named(catalogue, a="strange", b="x", c="x") == ["a", "b", "c"]
    assert named(catalogue, a="strange", b="x", c="x", d="x") == []


def test_one_mistake_is_preferred_to_two():
    catalogue = [known("a", a="x"), known("b", b="x"), known("both", a="x", b="x")]
    assert named(catalogue, a="x", b="x") == ["both"]
    assert named(catalogue, a="x") == ["a"]


def test_nothing_is_named_if_an_answer_stays_unexplained():
    assert named([known("a", a="x")], a="x", b="strange") == []


def test_nothing_is_named_if_two_explanations_tie():
    assert named([known("one", a="x"), known("other", a="x")], a="x") == []


def test_a_probe_that_could_not_be_asked_rules_nothing_out():
    assert named([known("both", a="x", b="x")], absent="b", a="x") == ["both"]


def test_any_wrong_answer_names_one_mistake_but_never_two_at_once():
    catalogue = [known("a", ("a",), a="x"), known("b", ("b",), b="x")]
    assert named(catalogue, a="strange") == ["a"]
    assert named(catalogue, a="strange", b="strange") == []


def test_numbers_match_within_single_precision():
    catalogue = [known("a", a=(0.1, 0.2))]
    assert named(catalogue, a=(0.10000001, 0.2)) == ["a"]
    assert named(catalogue, a=(0.11, 0.2)) == []
