from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from grader.gradebook import accept_changes, outgoing
from grader.gradebook.deliveries import destinations
from grader.marking import close_for_many, decide, release_class, undo
from grader.outputs import forget
from grader.scoring import Comment, SetPoints
from tests.support.launches import Visitor, connected, lti
from tests.support.platforms import CLAIM, ENDPOINT, INSTRUCTOR, SCOPE, Answer
from tests.support.servers import RIGHT, WRONG, serving, until

pytestmark = pytest.mark.slow


def latest_student(server):
    return server.book.query("SELECT student FROM lti_seats ORDER BY rowid DESC LIMIT 1")[0][0]


def statuses(server, student):
    names = destinations(server.book)
    return {owed.status for name in names for owed in outgoing(server.book, name, [student])}


def settle(server, lms, grade, column="1", user="2"):
    """Skips the outbox's pauses, until the LMS has this grade and nothing waits."""

    def settled():
        server.site.outbox.retry_now()
        return lms.cell(user, column).grade == grade and not server.site.outbox.waiting()

    until(settled, 20)


def troubles(server):
    return [row.trouble for row in server.site.outbox.waiting()]


def trouble(server):
    return until(lambda: "".join(troubles(server)))


def mark(server, *actions, accept=True):
    student = latest_student(server)
    with server.book.transaction():
        decide(server.book, student, actions, by="Ada", reason="Appeal")
        for name in destinations(server.book) if accept else ():
            accept_changes(server.book, name, [student], by="Ada")
    server.site.changes.notify()


@pytest.fixture
def graded(server, lms, visitor):
    """User 2 has 8 out of 20 in the LMS."""
    visitor.launch(lms, "2")
    visitor.hand_in(WRONG)
    settle(server, lms, 8)


def test_each_attempt_gives_one_finished_score_on_the_lms_scale(server, lms, visitor, graded):
    visitor.hand_in(RIGHT)
    settle(server, lms, 20)
    assert [(s["scoreGiven"], s["scoreMaximum"]) for s in lms.scores] == [(8, 20), (20, 20)]
    assert {s["gradingProgress"] for s in lms.scores} == {"FullyGraded"}
    assert len(lms.tokens) == 1
    assert sum(path.endswith("/scores") for path in lms.requests) == 2


def test_staff_see_a_column_by_its_course_and_title_and_renaming_it_unfreezes_nothing(
    server, moodle, visitor, other
):
    visitor.launch(moodle, "2")
    visitor.hand_in(WRONG)
    settle(server, moodle, 8)
    mark(server, SetPoints(50), accept=False)
    renamed = {CLAIM + "resource_link": {"id": "1", "title": "Sums"}}
    other.launch(moodle, "teacher", roles=[INSTRUCTOR], **renamed)
    assert "(Course &lt;7&gt; / Lab 1 [" in other.get("/review/publish").text
    assert "1 changed since sent" in lti(server, "status")


def test_a_changed_grade_waits_for_staff_and_is_no_new_submission(server, lms, graded):
    mark(server, SetPoints(50), accept=False)
    assert "Lab 1: 1 changed since sent" in lti(server, "status")
    mark(server, SetPoints(66.666), Comment("Better."))
    settle(server, lms, 13.33)
    mark(server, SetPoints(70))
    settle(server, lms, 14)
    assert [score["scoreGiven"] for score in lms.scores] == [8, 13.33, 14]
    assert lms.cell("2").comments == ["Better."]
    if lms.family == "canvas":
        [attempt], [date] = server.book.attempts_of(latest_student(server)), lms.cell("2").attempts
        assert abs(date - attempt.submission.time) < timedelta(milliseconds=1)


def test_a_score_whose_answer_is_lost_is_not_posted_twice(server, lms, visitor):
    lms.mishaps = ["lose"]
    visitor.launch(lms, "2")
    visitor.hand_in(RIGHT)
    settle(server, lms, 20)
    assert len(lms.scores) == 1
    assert "same" in statuses(server, latest_student(server))


def test_a_change_that_arrived_unconfirmed_is_taken_back_when_staff_undo_it(server, lms, graded):
    lms.mishaps = ["lose"]
    mark(server, SetPoints(100))
    trouble(server)
    assert lms.cell("2").grade == 20
    undo(server.book, latest_student(server), by="Ada")
    settle(server, lms, 8)


def test_a_change_that_was_refused_and_then_undone_posts_nothing(server, lms, graded):
    lms.students.clear()
    mark(server, SetPoints(100))
    trouble(server)
    undo(server.book, latest_student(server), by="Ada")
    settle(server, lms, 8)
    assert len(lms.scores) == 1


@pytest.mark.parametrize("earlier", [None, WRONG])
def test_a_grade_typed_in_canvas_stays_until_it_is_cleared(server, canvas, visitor, earlier):
    visitor.launch(canvas, "2")
    if earlier:
        visitor.hand_in(earlier)
        settle(server, canvas, 8)
    canvas.cell("2").grade = 17.5
    visitor.hand_in(RIGHT)
    until(lambda: canvas.cell("2").grade == 20 or "".join(troubles(server)))
    assert canvas.cell("2").grade == 17.5
    assert "The LMS holds 17.5 out of 20" in trouble(server)
    canvas.cell("2").grade = None
    settle(server, canvas, 20)


def test_canvas_gets_no_grade_until_typed_ones_can_be_seen(server, canvas, visitor, other):
    granted, canvas.tool["scope"] = canvas.tool["scope"], SCOPE + "score"
    canvas.cell("2", "2").grade = 17.5
    for user in ("2", "3"):
        visitor.launch(canvas, user, link="2")
        visitor.hand_in(RIGHT)
    until(lambda: canvas.scores or sum("may not read" in said for said in troubles(server)) == 2)
    assert canvas.scores == []
    assert "Lab 2: takes no grades until" in lti(server, "status")
    assert "may not read" in other.launch(canvas, "teacher", roles=[INSTRUCTOR], link="2").text
    canvas.tool["scope"] = granted
    other.launch(canvas, "teacher", roles=[INSTRUCTOR], link="2")
    server.site.outbox.retry_now()
    until(lambda: canvas.cell("3", "2").grade == 20 and "holds 17.5" in "".join(troubles(server)))
    assert canvas.cell("2", "2").grade == 17.5
    canvas.cell("2", "2").grade = None
    settle(server, canvas, 20, column="2")


def test_a_typed_grade_is_settled_by_giving_the_same_here(server, canvas, visitor):
    visitor.launch(canvas, "2")
    canvas.cell("2").grade = 15
    visitor.hand_in(WRONG)
    assert "set the total here to 75." in trouble(server)
    mark(server, SetPoints(75))
    settle(server, canvas, 15)
    # An earlier grade of ours that a person puts back is theirs too.
    visitor.hand_in(RIGHT)
    mark(server, SetPoints(90))
    settle(server, canvas, 18)
    canvas.cell("2").grade = 15
    mark(server, SetPoints(95))
    assert "holds 15 out of 20" in trouble(server)
    canvas.cell("2").grade = None
    settle(server, canvas, 19)


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (Answer(500, "Oops"), "answered 500 Oops"),
        (Answer(429, "Slow down", Retry_After="0"), "answered 429"),
        (Answer(200, "<html>Sign in"), "not what LTI prescribes"),
        (Answer(302, Location="/login"), "redirects to /login"),
    ],
)
def test_a_score_that_was_not_taken_is_posted_again(server, moodle, visitor, mishap, words):
    moodle.mishaps = [mishap]
    visitor.launch(moodle, "2")
    visitor.hand_in(RIGHT)
    assert words in trouble(server)
    settle(server, moodle, 20)
    assert len(moodle.scores) == 1


def test_a_score_for_someone_who_is_no_student_waits_until_they_come_again(server, moodle, visitor):
    visitor.launch(moodle, "2")
    enrolled, moodle.students = moodle.students, set()
    visitor.hand_in(RIGHT)
    assert "not enrolled as a student" in trouble(server)
    assert [retry.due for retry in server.site.outbox.waiting()] == [None]
    moodle.students = enrolled
    visitor.launch(moodle, "2")
    until(lambda: moodle.cell("2").grade == 20, 20)


def test_a_locked_grade_is_explained_and_goes_once_unlocked(server, moodle, visitor):
    moodle.locked.add("2")
    visitor.launch(moodle, "2")
    visitor.hand_in(RIGHT)
    assert "locked in the gradebook" in trouble(server)
    moodle.locked.clear()
    until(lambda: moodle.cell("2").grade == 20, 20)


def test_a_token_that_the_lms_dropped_is_replaced(server, lms, visitor, graded):
    lms.tokens.clear()
    visitor.hand_in(RIGHT)
    settle(server, lms, 20)
    assert len(lms.tokens) == 1


def test_canvas_gets_the_grade_once_published_and_with_no_attempt_left(server, canvas, visitor):
    canvas.published, canvas.attempts_allowed = False, 0
    visitor.launch(canvas, "2")
    visitor.hand_in(RIGHT)
    assert "unpublished" in trouble(server)
    canvas.published = True
    settle(server, canvas, 20)


def test_the_score_scope_is_enough_for_moodle(server, moodle, visitor):
    moodle.tool["scope"] = SCOPE + "score"
    visitor.launch(moodle, "2")
    visitor.hand_in(WRONG)
    settle(server, moodle, 8)
    assert moodle.scores[0]["scoreMaximum"] == 100


def test_grades_follow_once_the_activity_has_a_column_and_into_a_new_one(server, moodle, visitor):
    visitor.launch(moodle, "2", link="2", **{ENDPOINT: None})
    address = visitor.hand_in(RIGHT).url
    until(lambda: visitor.get(f"{address}/state").json()["done"])
    visitor.launch(moodle, "teacher", roles=[INSTRUCTOR], link="2")
    settle(server, moodle, 20, column="2")
    assert moodle.cell("2").grade is None
    visitor.launch(moodle, "2")
    settle(server, moodle, 20)


def test_users_of_one_number_on_two_platforms_get_their_own_grades(server, moodle, canvas, visitor):
    for lms, files in ((moodle, RIGHT), (canvas, WRONG)):
        visitor.launch(lms, "2")
        visitor.hand_in(files)
    settle(server, moodle, 20)
    settle(server, canvas, 8)
    assert len(moodle.scores) == len(canvas.scores) == 1


def test_with_the_lms_down_uploads_are_taken_and_the_last_grade_survives_a_restart(tmp_path):
    with ExitStack() as outliving:
        with serving(tmp_path) as server, Visitor(server) as zoe:
            lms = outliving.enter_context(connected(server, "moodle"))
            keys = zoe.get("/lti/jwks").json()
            zoe.launch(lms, "2")
            lms.outage = Answer(503, "Maintenance")
            zoe.hand_in(WRONG)
            assert "answered 503" in trouble(server)
            assert zoe.hand_in(RIGHT).is_success
        with serving(tmp_path) as server:
            assert server.client.get("/lti/jwks").json() == keys
            until(lambda: not server.book.queue_length())
            lms.tool["jwks_uri"], lms.outage = f"{server.url}/lti/jwks", None
            settle(server, lms, 20)
        assert len(lms.scores) == 1


def test_nothing_goes_before_it_is_released_and_out_of_review(tmp_path):
    due = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    with (
        serving(tmp_path, settings=f"\n[lateness]\ndue = {due}\n") as server,
        connected(server, "canvas") as lms,
        Visitor(server) as visitor,
    ):
        visitor.launch(lms, "absent")
        for user, files in (("doubtful", {"notes.txt": b"No code."}), ("2", RIGHT)):
            visitor.launch(lms, user)
            visitor.hand_in(files)
        until(lambda: "1 in review, 1 not released, 1 without a grade" in lti(server, "status"))
        released = datetime.now(UTC)
        release_class(server.book, by="Ada")
        settle(server, lms, 20)
        [score] = lms.scores
        assert lms.cell("2").stamp >= int(released.timestamp())
        assert score["userId"] == "2"


def test_a_score_that_waits_for_marking_is_pending_only_where_the_lms_keeps_that_apart(tmp_path):
    with (
        serving(tmp_path, settings='mode = "suggested"\n') as server,
        connected(server, "moodle") as moodle,
        connected(server, "canvas") as canvas,
        Visitor(server) as visitor,
    ):
        for lms, user, files in (
            (moodle, "2", RIGHT),
            (canvas, "3", {"notes.txt": b"No code."}),
            (canvas, "2", RIGHT),
        ):
            visitor.launch(lms, user)
            visitor.hand_in(files)
        settle(server, canvas, 20)
        assert statuses(server, latest_student(server)) == set()  # nothing is frozen
        canvas.mishaps = [Answer(502)]
        close_for_many(server.book, "scoring.unconfirmed", by="Ada")
        settle(server, moodle, 20)
        until(lambda: server.site.outbox.retry_now() or len(canvas.scores) == 2)
    assert [s["gradingProgress"] for s in canvas.scores] == ["PendingManual", "FullyGraded"]
    assert [s["gradingProgress"] for s in moodle.scores] == ["FullyGraded"]
    assert len(canvas.cell("2").attempts) == 1


def test_forgetting_a_student_leaves_no_trace_of_their_launches(tmp_path):
    with serving(tmp_path) as server, connected(server, "moodle") as lms, Visitor(server) as zoe:
        zoe.launch(lms, "user-4821", name="Zoe Quimby")
        zoe.hand_in(RIGHT)
        settle(server, lms, 20, user="user-4821")
        forget(server.book, server.book.find("Zoe Quimby"))
        assert server.book.query("SELECT * FROM lti_seats") == []
    stored = b"".join(path.read_bytes() for path in (tmp_path / "out").glob("gradebook.sqlite*"))
    assert b"Lab 1" in stored
    assert b"user-4821" not in stored
    assert b"Quimby" not in stored
