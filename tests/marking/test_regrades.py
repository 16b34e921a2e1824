from datetime import UTC, datetime, timedelta

import pytest

from grader.errors import UserError
from grader.gradebook import Gradebook, history, merge
from grader.gradebook.erasure import erase, scrub
from grader.gradebook.regrades import open_requests
from grader.marking import Conflict, accepting, add_for_class, decide, sharing, staff
from grader.marking.regrades import MAX_MESSAGE, answer, ask, request_window, waiting_requests
from grader.results import Author
from grader.scoring import AddPoints, MarkCheck, Release, SetPoints, public_view
from tests.support.gradebooks import book, change_rubric, hand_in, result, scores  # noqa: F401
from tests.support.staff import add_member

DAY = timedelta(days=1)


@pytest.fixture
def pair(book):  # noqa: F811
    """A gradebook in which the team of `a` and `b` has lost the 60 points of `sorts`."""
    hand_in(book, "a", "b", outcome=result("sorts"))
    return book


def asks(pair, student="a", item="check:sorts", message="It does sort."):
    return ask(pair, student, pair.grade(student).attempt, item, message)


def refusal(pair, student="a", after=timedelta()):
    found = request_window(pair, pair.grade(student), datetime.now(UTC) + after).refusal
    return found and found.id.rpartition(".")[2]


def test_an_answer_changes_the_teams_grade_and_shows_in_both_histories(pair):
    answer(pair, "a", asks(pair), "Half of it does.", "30", by="Ada")
    assert scores(pair) == {"a": 70, "b": 70}
    [request] = pair.grade("b").requests
    assert (request.before.points, request.answer.after.points) == (0, 30)
    told = [event.text for event in history(pair, "b")]
    assert "regrade request 1, on sorts: It does sort." in told
    assert "answer to request 1, on sorts: Half of it does. (score from 40 to 70)" in told


def test_the_window_opens_with_a_released_and_final_grade_and_then_closes(pair):
    change_rubric(pair, essay="manual", policy={"release": "staff", "regrade_days": 2})
    assert refusal(pair) == "not-yet"
    decide(pair, "a", [Release()], by="Ada")
    assert refusal(pair) == "not-yet"
    with pytest.raises(UserError, match="released and final"):
        asks(pair)
    decide(pair, "a", [SetPoints(10, "essay")], by="Ada")
    assert [refusal(pair, after=n * DAY) for n in (0, 1.9, 2.1)] == [None, None, "over"]
    change_rubric(pair, policy={"regrade_days": 0})
    assert refusal(pair) == "off"


def test_the_window_runs_from_the_students_own_due_date(pair):
    due = datetime.now(UTC) + 10 * DAY
    change_rubric(pair, lateness={"due": due.isoformat()})
    decide(pair, "a", [SetPoints(40)], by="Ada", reason="its time is unknown")
    decide(pair, "a", accepting(pair.grade("a")), by="Ada")
    assert [refusal(pair, after=n * DAY) for n in (9, 11, 16.9, 17.1)] == [
        *("not-yet", None, None, "over")
    ]


def test_neither_an_answer_nor_a_class_bonus_starts_the_window_again(pair):
    def until():
        return request_window(pair, pair.grade("a"), datetime.now(UTC)).until

    first = until()
    answer(pair, "a", asks(pair), "Yes.", "60", by="Ada")
    add_for_class(pair, "1", by="Ada", reason="unclear")
    assert until() == first
    decide(pair, "a", [AddPoints(-5)], by="Ada", reason="copied")
    assert until() > first


def test_a_team_shares_its_limit_and_a_form_sent_twice_counts_once(pair):
    assert asks(pair) == asks(pair) == 1
    with pytest.raises(UserError, match="waiting for its answer"):
        asks(pair, "b", message="Me too.")
    asks(pair, "b", "part:essay"), asks(pair, "b", "total:")
    assert refusal(pair) == refusal(pair, "b") == "used"


@pytest.mark.parametrize(
    ("item", "message", "said"),
    [
        ("check:nothing", "Why?", "Choose the item"),
        ("check:sorts", " \r\n", "Say what"),
        ("check:sorts", "x" * (MAX_MESSAGE + 1), "shorten it"),
    ],
)
def test_a_request_needs_an_item_and_a_message_that_fits(pair, item, message, said):
    with pytest.raises(UserError, match=said):
        asks(pair, "a", item, message)
    assert not open_requests(pair)


def test_a_request_on_a_private_mark_stays_from_the_partner_and_so_does_its_answer(pair):
    decide(pair, "a", [AddPoints(-10)], by="Ada", reason="absent", team=False)
    answer(pair, "a", asks(pair, item="total:", message="I was ill."), "Right.", "35", by="Ada")
    assert scores(pair) == {"a": 35, "b": 40}
    assert not pair.grade("b").requests


def test_new_points_leave_alone_a_partner_who_was_set_apart_after_the_request(pair):
    number = asks(pair)
    decide(pair, "b", [MarkCheck("sorts", 1.0)], by="Ada", team=False)
    answer(pair, "a", number, "Half.", "30", by="Ada")
    assert scores(pair) == {"a": 70, "b": 100}


@pytest.mark.parametrize("above", [SetPoints(20, "code"), SetPoints(40)])
def test_points_that_would_not_count_are_refused(pair, above):
    decide(pair, "a", [above], by="Ada", reason="read")
    with pytest.raises(UserError, match="would not count"):
        answer(pair, "a", asks(pair), "Yes.", "60", by="Ada")
    assert open_requests(pair)


def test_a_request_is_answered_once_and_only_for_a_student_who_has_it(pair):
    hand_in(pair, "c")
    number = asks(pair)
    with pytest.raises(UserError, match="no such"):
        answer(pair, "c", number, "Yes.", "60", by="Bob")
    answer(pair, "b", number, "No.", by="Ada")
    with pytest.raises(Conflict, match="Ada has answered"):
        answer(pair, "a", number, "Yes.", "60", by="Bob")
    assert scores(pair) == {"a": 40, "b": 40, "c": 100}


def test_after_a_new_attempt_a_request_gets_words_but_no_points(pair):
    number, first = asks(pair), pair.grade("a").attempt
    hand_in(pair, "a", "b", content=b"newer", outcome=result("adds"))
    with pytest.raises(UserError, match="no longer counts"):
        answer(pair, "a", number, "Yes.", "60", by="Ada")
    with pytest.raises(UserError, match="attempt that counts"):
        ask(pair, "a", first, "check:adds", "And this?")
    answer(pair, "a", number, "You mended it.", by="Ada")
    [request] = pair.grade("a").requests
    assert request.answer.after == request.before and scores(pair)["a"] == 80
    assert not public_view(pair.rubric, pair.grade("a")).requests


def test_a_request_reaches_who_marked_it_else_the_shares_marker_else_the_instructors(pair):
    ada, bob = add_member(pair, "Ada"), add_member(pair, "Bob")
    decide(pair, "a", [MarkCheck("sorts", 0.5)], by="Ada")
    sharing.give(sharing.SharedLab(pair, pair), "a", bob)
    asks(pair), asks(pair, item="check:adds")

    def recipients():
        waiting = waiting_requests(pair, staff.active_members(pair))
        return [each.recipient and each.recipient.name for each in waiting]

    assert recipients() == ["Ada", "Bob"]
    staff.remove(pair, ada)
    assert recipients() == ["Bob", "Bob"]
    staff.remove(pair, bob)
    assert recipients() == [None, None]


def test_forgetting_a_student_erases_their_words_from_the_partner_too(pair):
    asks(pair, message="My secret reason."), asks(pair, "b", "total:", "The partner's.")
    erase(pair, Author("a"))
    scrub(pair)
    assert [request.message for request in pair.grade("b").requests] == ["The partner's."]
    assert b"My secret reason" not in pair.path.read_bytes()


def test_a_request_and_a_share_follow_a_renamed_student_and_survive_a_backup(pair, tmp_path):
    hand_in(pair, "old", content=b"same")
    sharing.give(sharing.SharedLab(pair, pair), "old", add_member(pair, "Ada"))
    asks(pair, "old")
    hand_in(pair, "new", content=b"same")
    merge(pair, "old", "new")
    (tmp_path / "restored").mkdir()
    pair.backup(tmp_path / "restored/gradebook.sqlite")
    with Gradebook.open(tmp_path / "restored") as restored:
        [waiting] = waiting_requests(restored, staff.active_members(restored))
        assert (waiting.student, waiting.recipient.name) == ("new", "Ada")
        answer(restored, "new", 1, "Less, I fear.", "30", by="Ada")
        assert restored.grade("new").score == 70
