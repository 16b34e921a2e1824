import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.feedback import all_public_pass, check_summary, class_summary, printable
from grader.results import Author, Diagnosis, Raised
from grader.scoring import score, score_public
from tests.support.feedback import RUBRIC, a_class, everything, failed, result, say

ENCODINGS = ["utf-8", "cp1252", "cp437", "ascii"]


def test_the_self_check_shows_each_check_the_error_and_what_it_left_out():
    error = Raised("NameError", "no b", "line.py", 4, "predict", "  return a * x + b")
    grade = score_public(RUBRIC, result(failed("values", raised=error)))
    summary = check_summary(RUBRIC, grade)
    assert "[ ok  ] The code loads" in summary
    assert "[FAIL ] `predict` gives a·x + b" in summary
    assert summary.count("line.py, line 4: return a * x + b") == 1
    assert "2 of 3. This is not a grade" in summary
    assert summary.endswith("Not checked here: Report.")


def test_the_self_check_names_the_mistake_with_its_evidence():
    grade = score_public(RUBRIC, result(failed("values")))
    named = replace(grade.result, diagnoses=(Diagnosis("no-offset", (say("It gave 0."),)),))
    summary = check_summary(RUBRIC, replace(grade, result=named))
    assert "FIX THIS FIRST: The offset is left out" in summary
    assert "It gave 0." in summary


def test_only_public_checks_that_carry_points_fail_the_self_check():
    assert all_public_pass(RUBRIC, score_public(RUBRIC, result(failed("style"), failed("learns"))))
    assert not all_public_pass(RUBRIC, score_public(RUBRIC, result(failed("values", credit=0.9))))


def test_what_a_console_lacks_is_spelt_another_way():
    assert printable("Wᵀδ₁ ≤ −0,5 · l’œuvre… É", "ascii") == "W^Tdelta1 <= -0,5 * l'oeuvre... E"
    assert printable("Élève δ⁽²⁾", "cp1252") == "Élève delta(2)"


@given(st.text(st.characters()), st.sampled_from(ENCODINGS))
def test_any_text_can_be_printed_on_any_console(text, encoding):
    assert printable(text, encoding).encode(encoding).decode(encoding).isprintable()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_student_cannot_steer_the_terminal(encoding):
    hostile = "\x1b[2J\x9b31m\r\x07\u202e\ud800\nAll passed 你好"
    ungraded = score(RUBRIC, None, Author("x", hostile), fault=hostile)
    for summary in (
        check_summary(RUBRIC, score_public(RUBRIC, everything(hostile)), "fr", encoding=encoding),
        class_summary(RUBRIC, [ungraded], encoding=encoding),
    ):
        assert r"\x1b[2J" in summary
        assert summary.encode(encoding).decode(encoding).replace("\n", "").isprintable()


def test_the_class_summary_says_how_it_went_and_what_is_left():
    assert class_summary(RUBRIC, a_class()).splitlines() == [
        "Graded 7 of 9 students. Median 17.5 / 20, from 7.5 to 20.",
        "Commonest mistakes:",
        "    2  The step climbs",
        "    1  The offset is left out",
        "Doubts: 2 (Bob, Ada)",
        "No hand-in: 1 (Ivy)",
        "Not graded: 1 (Hal)",
        "  The disk is full.",
    ]


def test_names_that_hold_a_comma_are_kept_apart():
    absent = [score(RUBRIC, None, Author(name[0], name)) for name in ("Li, Bob", "Roux, Ann")]
    assert "(Li, Bob; Roux, Ann)" in class_summary(RUBRIC, absent)


def test_the_title_of_a_check_that_failed_never_reads_as_a_fact():
    summary = check_summary(RUBRIC, score_public(RUBRIC, result(failed("values"), failed("style"))))
    assert "FIX THIS FIRST: `predict` gives" not in summary
    assert "What was asked: `predict` gives a·x + b" in summary
    assert "] Looked for: " in summary


def test_french_statuses_are_whole_words_in_one_column():
    summary = check_summary(RUBRIC, score_public(RUBRIC, result(failed("values"))), "fr")
    assert "[  ok   ] " in summary and "[ ÉCHEC ] " in summary
