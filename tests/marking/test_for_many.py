"""One decision for a whole class leaves out those who need a look of their own."""

from datetime import datetime

import pytest

from grader.marking import accepting, close_for_many, closings, decide, release_class, undo
from grader.messages import tell
from grader.results import Author, Origin, Review, msg
from grader.scoring import UNCONFIRMED, Extend
from tests.support.gradebooks import CHECKS, change_rubric, hand_in, result


def doubted(kind, *failed):
    return result(*failed, reviews=[Review(msg(kind))])


@pytest.mark.parametrize(
    ("kind", "failed"),
    [
        ("intake.refused", CHECKS),
        ("intake.refused", ["explains"]),
        ("loading.no-code", ["adds", "sorts"]),
        ("loading.tie", CHECKS),
        ("a.kind-of-the-authors", ["explains"]),
    ],
)
def test_a_doubt_that_may_explain_a_zero_is_closed_only_by_name(book, kind, failed):
    hand_in(book, "zero", outcome=doubted(kind, *failed))
    hand_in(book, "fine", outcome=doubted(kind, "adds"))
    assert close_for_many(book, None, by="ada") == (["fine"], [Author("zero")])
    assert close_for_many(book, kind, by="ada") == ([], [Author("zero")])
    decide(book, "zero", closings(book.grade("zero")), by="ada")
    assert book.grade("zero").final


def test_closing_all_leaves_work_to_mark_and_doubts_on_whose_work_it_is(book):
    change_rubric(book, essay="suggested")
    hand_in(book, "a", outcome=doubted("loading.tie", "explains"))
    hand_in(book, "b", outcome=doubted("scoring.older"))
    assert close_for_many(book, None, by="ada") == (["a"], [Author("b")])
    assert close_for_many(book, "scoring.older", by="ada").students == ["b"]
    assert [(g.doubts, g.to_mark) for g in book.grades()] == [((), ("essay",))] * 2


def test_a_release_holds_back_running_extensions_and_those_with_no_hand_in(book):
    change_rubric(book, lateness={"due": "2020-01-01T12:00:00", "timezone": "UTC"})
    book.enrol([Author("missing")])
    for student, year in (("over", 2021), ("running", 2200)):
        hand_in(book, student)
        decide(book, student, [Extend(datetime(year, 1, 1))], by="ada")
    assert [g.student.id for g in release_class(book, by="ada").extended] == ["running"]
    assert [g.student.id for g in book.grades() if g.released] == ["over"]
    release_class(book, by="ada", extended=True)
    assert [g.student.id for g in book.grades() if g.released] == ["over", "running"]


def test_work_with_no_time_says_whether_the_lms_marked_it_late(book):
    lateness = {"due": "2020-01-01T12:00:00", "timezone": "UTC", "percent_per_day": 10}
    change_rubric(book, lateness=lateness)
    hand_in(book, "late", late=True)
    hand_in(book, "prompt", origin=Origin(no_late_mark=True))
    hand_in(book, "unknown")
    late, prompt, unknown = (grade.doubts[0] for grade in book.grades())
    assert "marks this hand-in LATE" in tell(late.message)
    assert "does not mark this hand-in late" in tell(prompt.message)
    assert len({late.kind, prompt.kind, unknown.kind}) == 3
    # Gradebooks hold this key for all three.
    assert late.key == prompt.key == unknown.key
    assert unknown.key.startswith("scoring.time-unknown:")
    assert close_for_many(book, prompt.kind, by="ada") == (["prompt"], [])
    assert close_for_many(book, unknown.kind, by="ada") == (["unknown"], [Author("late")])
    decide(book, "late", closings(book.grade("late"), unknown.kind), by="ada")
    assert all(grade.final for grade in book.grades())


@pytest.mark.parametrize(
    "confirming",
    [accepting, closings, lambda grade: closings(grade, UNCONFIRMED, "essay")],
)
def test_confirming_for_a_team_reaches_a_partner_who_has_just_joined(book, confirming):
    change_rubric(book, essay="suggested")
    hand_in(book, "a", content=b"work")
    decide(book, "a", confirming(book.grade("a")), by="ada")
    hand_in(book, "a", "b", content=b"work")
    decide(book, "a", confirming(book.grade("a")), by="ada", team=False)
    assert [grade.final for grade in book.grades()] == [True, False]
    for _ in range(2):
        decide(book, "a", confirming(book.grade("a")), by="ada")
    assert [grade.final for grade in book.grades()] == [True, True]
    undo(book, "a", by="ada")
    assert [grade.final for grade in book.grades()] == [True, False]
