from datetime import datetime

import pytest

from grader.errors import UserError
from grader.gradebook import accept_changes, history, outgoing, record_sent
from grader.gradebook.erasure import erase
from grader.marking import Conflict, close_for_many, decide, require_unchanged, team_version, undo
from grader.results import Author, Choice, Origin, Review, msg
from grader.scoring import AddPoints, Choose, Close, Comment, Extend, SetPoints
from tests.support.gradebooks import change_rubric, hand_in, result, scores, submission

WHO = {"by": "ada", "reason": "read by hand"}


def doubted(*kinds):
    return result(reviews=[Review(msg(kind)) for kind in kinds])


def statuses(book, **options):
    return {o.grade.student.id: o.status for o in outgoing(book, "lms", **options)}


def send(book):
    record_sent(book, "lms", [o.grade for o in outgoing(book, "lms") if o.may_go])


def test_a_decision_is_for_the_team_unless_told_otherwise(book):
    hand_in(book, "a", "b")
    assert decide(book, "a", [SetPoints(10, "essay")], **WHO) == ["a", "b"]
    decide(book, "b", [AddPoints(-5)], team=False, **WHO)
    assert scores(book) == {"a": 90, "b": 85}


def test_points_survive_a_regrade_and_are_flagged_by_another_hand_in(book):
    attempt = hand_in(book, "a")
    decide(book, "a", [SetPoints(10, "essay")], **WHO)
    book.finish(attempt, "newer checks", result("adds"))
    assert (book.grade("a").score, book.grade("a").final) == (70, True)
    hand_in(book, "a", content=b"other")
    assert (book.grade("a").score, book.grade("a").final) == (90, False)
    assert close_for_many(book, None, by="ada").skipped == [Author("a")]
    close_for_many(book, "scoring.part-outdated", by="ada")
    assert book.grade("a").final


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        (SetPoints(21, "essay"), "from 0 to 20"),
        (SetPoints(-1), "from 0 to 100"),
        (SetPoints(float("nan")), "not possible"),
        (SetPoints(1, "poem"), "one of code, essay"),
        (Close("nothing"), "no open review"),
        (Comment("x" * 30_000), "shorten"),
    ],
)
def test_one_impossible_decision_records_none(book, action, complaint):
    hand_in(book, "a")
    with pytest.raises(UserError, match=complaint):
        decide(book, "a", [Comment("Good"), action], **WHO)
    assert book.grade("a").comment == ""


def test_an_extension_given_before_the_team_is_known_covers_the_team(book):
    lateness = {"due": "2027-03-01T12:00:00", "timezone": "UTC", "percent_per_day": 10}
    change_rubric(book, lateness=lateness)
    book.enrol([Author("a")])
    decide(book, "a", [Extend(datetime(2027, 3, 9))], **WHO)
    hand_in(book, "a", "b", time=datetime(2027, 3, 3))
    hand_in(book, "c", time=datetime(2027, 3, 3))
    assert scores(book) == {"a": 100, "b": 100, "c": 80}


def test_points_need_a_reason(book):
    hand_in(book, "a")
    with pytest.raises(UserError, match="reason"):
        decide(book, "a", [SetPoints(1)], by="ada")


def test_the_second_of_two_markers_is_stopped_even_through_a_partner(book):
    hand_in(book, "a", "b")
    seen = team_version(book, book.grade("b"))
    require_unchanged(book, book.grade("b"), seen)
    decide(book, "a", [SetPoints(10)], team=False, **WHO)
    with pytest.raises(Conflict):
        require_unchanged(book, book.grade("b"), seen)


def test_reviews_close_by_kind_and_open_again_for_another_hand_in(book):
    hand_in(book, "a", outcome=doubted("tie"))
    hand_in(book, "b", outcome=doubted("tie", "scan"))
    assert close_for_many(book, "tie", by="ada").students == ["a", "b"]
    assert [[r.kind for r in grade.reviews] for grade in book.grades()] == [[], ["scan"]]
    hand_in(book, "a", content=b"other", outcome=doubted("tie"))
    assert not book.grade("a").final


def test_a_choice_outdates_the_judging_that_is_under_way(book):
    book.add(submission("a", "b"), {})
    running = book.claim()
    decide(book, "b", [Choose(Choice(("v2.py",)))], team=False, **WHO)
    book.finish(running, "without the choice", result("sorts"))
    again = book.claim()
    assert (book.grade("a").score, again.choice.files) == (None, ("v2.py",))
    book.finish(again, "with it", result())
    undo(book, "a", by="ada")
    assert book.claim().choice == Choice()


def test_a_choice_for_one_members_later_work_leaves_the_joint_work_alone(book):
    joint = hand_in(book, "a", "b")
    decide(book, "b", [Choose(Choice(("joint.py",)))], **WHO)
    hand_in(book, "a")
    decide(book, "a", [Choose(Choice(("own.py",)))], **WHO)
    assert book.attempt(joint.id).choice.files == ("joint.py",)
    assert hand_in(book, "a", content=b"once more").choice.files == ("own.py",)
    assert hand_in(book, "a", "c").choice == Choice()


def test_what_is_undone_stops_counting_and_stays_in_the_history(book):
    hand_in(book, "a", "b")
    decide(book, "a", [SetPoints(50)], **WHO)
    decide(book, "a", [SetPoints(60), Comment("Hm")], **WHO)
    undo(book, "b", by="bob")
    assert (scores(book), book.grade("a").comment) == ({"a": 50, "b": 50}, "")
    told = [(event.text, event.by) for event in history(book, "a")]
    assert ("Total set to 60 of 100 (reason: read by hand)", "ada") in told
    assert ("Undone: Total set to 60 of 100", "bob") in told


def test_nothing_ungraded_missing_or_in_review_may_go(book):
    hand_in(book, "fine")
    hand_in(book, "doubt", outcome=doubted("tie"))
    book.add(submission("queued"), {})
    book.enrol([Author("absent")])
    assert [o.grade.student.id for o in outgoing(book, "lms") if o.may_go] == ["fine"]


def test_a_grade_that_has_gone_changes_only_as_staff_accept(book):
    hand_in(book, "a")
    send(book)
    change_rubric(book, scale=7)
    assert statuses(book) == {"a": "same"}
    decide(book, "a", [SetPoints(5)], **WHO)
    [change] = outgoing(book, "lms")
    assert (change.status, change.may_go, change.sent.score) == ("changed", False, 100)
    assert next(outgoing(book, "another lms")).status == "new"
    accept_changes(book, "lms", by="ada")
    assert statuses(book) == {"a": "accepted"}
    decide(book, "a", [SetPoints(4)], **WHO)
    assert statuses(book) == {"a": "changed"}
    accept_changes(book, "lms", by="ada")
    send(book)
    assert statuses(book) == {"a": "same"}


def test_a_server_may_send_the_grade_of_a_new_attempt(book):
    hand_in(book, "a", outcome=result("adds"))
    send(book)
    hand_in(book, "a", content=b"better")
    assert (statuses(book), statuses(book, follow_attempts=True)) == (
        {"a": "changed"},
        {"a": "new"},
    )


LATENESS = {"due": "2027-03-01T12:00:00", "timezone": "UTC", "percent_per_day": 10}


def test_an_extension_cannot_be_before_the_classs_due_date(book):
    change_rubric(book, lateness=LATENESS)
    hand_in(book, "a", time=datetime(2027, 3, 1))
    with pytest.raises(UserError, match="before the class's due date"):
        decide(book, "a", [Extend(datetime(2026, 3, 9))], **WHO)
    assert scores(book) == {"a": 100}


def test_an_extension_is_always_the_teams(book):
    change_rubric(book, lateness=LATENESS)
    hand_in(book, "a", "b", time=datetime(2027, 3, 3))
    decide(book, "a", [Extend(datetime(2027, 3, 9))], **WHO)
    decide(book, "b", [Extend(datetime(2027, 3, 2, 12)), Comment("Hi")], **WHO, team=False)
    assert book.grade("a").comment == ""
    assert scores(book) == {"a": 90, "b": 90}
    undo(book, "a", by="ada", team=False)
    assert scores(book) == {"a": 100, "b": 100}


@pytest.mark.parametrize("source", ["settings", "staff", "worksheet", "on time"])
def test_forgetting_a_partner_does_not_make_the_other_late(book, source):
    listed = {"extensions": {"1": "2027-04-01T00:00:00"}} if source == "settings" else {}
    change_rubric(book, lateness=LATENESS | listed)
    book.enrol([Author("1")])
    if source == "staff":
        decide(book, "1", [Extend(datetime(2027, 4, 1))], **WHO)
    origins = {"worksheet": Origin(due=datetime(2027, 4, 1)), "on time": Origin(on_time=True)}
    hand_in(book, "1", "b", time=datetime(2027, 3, 3), origin=origins.get(source, Origin()))
    erase(book, Author("1"))
    assert scores(book) == {"b": 100}
