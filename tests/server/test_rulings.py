"""A marker cannot overturn a decision for which an instructor gave a reason."""

from datetime import UTC, datetime

import pytest

from grader.marking import add_for_class, decide, sharing
from grader.results import Author
from grader.scoring import AddPoints, ClearPoints, Extend, MarkCheck, SetPoints
from tests.support.desks import desk, send
from tests.support.gradebooks import book, change_rubric, hand_in, scores  # noqa: F401
from tests.support.staff import add_member, visiting

UNDO = {"undo": "1"}
TOTAL = {"points:": "90", "reason": "Mine"}
ESSAY = {"points:essay": "20", "reason": "Mine"}


@pytest.fixture
def lab(book):  # noqa: F811
    change_rubric(book, lateness={"due": datetime(2029, 1, 1), "timezone": "UTC"})
    hand_in(book, Author("a", "Ann Lee"), Author("b", "Bea Ray"))
    sharing.give(sharing.SharedLab(book, book), "a", add_member(book, "Ada"))
    add_member(book, "Max")
    with visiting(book) as visitors:
        yield visitors


def tried(client, changes):
    return send(client, desk(client, "a"), changes)


@pytest.mark.parametrize(
    ("ruling", "changes"),
    [
        (AddPoints(-30), UNDO),
        (AddPoints(-30), TOTAL),
        (SetPoints(0), TOTAL),
        (SetPoints(0), {"points:": ""}),
        (SetPoints(5, "essay"), ESSAY),
        (SetPoints(5, "essay"), TOTAL),
        (MarkCheck("explains", 0), ESSAY),
        (Extend(datetime(2030, 1, 1, tzinfo=UTC)), UNDO),
    ],
)
def test_only_an_instructor_overturns_a_ruling(lab, ruling, changes):
    decide(lab.book, "a", [ruling], by="Prof Oak", reason="Misconduct")
    before = lab.book.decisions(["a", "b"])
    refused = tried(lab.member("Ada"), changes)
    assert refused.status_code == 422 and "what Prof Oak has decided" in refused.text
    assert lab.book.decisions(["a", "b"]) == before
    assert tried(lab.owner(), changes).status_code == 303
    assert lab.book.decisions(["a", "b"]) != before


def test_nor_does_a_marker_overturn_one_through_a_partner(lab):
    decide(lab.book, "b", [AddPoints(-30)], by="Prof Oak", reason="Misconduct", team=False)
    assert tried(lab.member("Ada"), TOTAL).status_code == 422
    assert scores(lab.book) == {"a": 100, "b": 70}


def test_a_marker_still_marks_beside_a_penalty(lab):
    decide(lab.book, "a", [AddPoints(-30)], by="Prof Oak", reason="Misconduct")
    tried(lab.member("Ada"), ESSAY | {"points:essay": "10"})
    assert scores(lab.book)["a"] == 60


def test_a_colleagues_mark_a_class_bonus_and_a_withdrawn_ruling_bind_nobody(lab):
    decide(lab.book, "a", [SetPoints(0)], by="Prof Oak", reason="Misconduct")
    decide(lab.book, "a", [ClearPoints()], by="Prof Oak")
    decide(lab.book, "a", [SetPoints(5, "essay")], by="Max", reason="Thin")
    add_for_class(lab.book, "1", by="Prof Oak", reason="A slip in the sheet")
    assert tried(lab.member("Ada"), TOTAL).status_code == 303
    assert scores(lab.book)["a"] == 90


def test_new_work_is_marked_afresh(lab):
    decide(lab.book, "a", [SetPoints(5, "essay")], by="Prof Oak", reason="Thin")
    hand_in(lab.book, Author("a"), Author("b"), content=b"better")
    assert tried(lab.member("Ada"), ESSAY).status_code == 303
    assert scores(lab.book)["a"] == 100
