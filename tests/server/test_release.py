"""Policy: what students see, when, and what goes to the LMS."""

from datetime import UTC, datetime, timedelta

import pytest

from grader.marking import decide
from grader.results import Author
from grader.scoring import Extend
from tests.support.servers import (
    RIGHT,
    WRONG,
    body_of,
    graded,
    marker,
    post,
    receiving,
    serving,
    signed_in,
    until,
    upload,
)

SETTINGS = '[lateness]\ndue = 2099-01-01T00:00:00Z\n[policy]\nattempts = 2\nkeep = "best"'
HIDDEN = ("A negative number adds.", "-71", "−68", "/ 100")
LATE = "what you hand in now is late"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        receiving() as lms,
        serving(tmp_path_factory.mktemp("due"), {"GRADER_RESULT_URL": lms.url}, SETTINGS) as server,
    ):
        server.posted = lambda student: [p["score"] for p in lms.posts if p["student"] == student]
        yield server


def test_before_the_due_date_a_hidden_failure_changes_nothing_that_a_student_sees(server):
    pages = []
    for student, files in (("right", RIGHT), ("wrong", WRONG)):
        status = graded(server.client, upload(server.client, student, files, "Sam"))
        assert status["score"] is status["provisional_score"] is None
        page = server.client.get(status["feedback_url"]).text
        assert "Two and three make five." in page and not any(text in page for text in HIDDEN)
        pages.append(page.partition("<main>")[2])
    assert pages[0] == pages[1]
    assert not server.posted("right")


def test_even_a_review_is_not_told_before_release(server):
    status = graded(server.client, upload(server.client, "doubtful", {"notes.txt": b"no code"}))
    assert server.book.grade("doubtful").reviews and status["needs_review"] is False


def test_the_due_date_releases_and_posts_with_nobody_at_the_keyboard(tmp_path):
    past = "[lateness]\ndue = 2001-01-01T00:00:00Z"
    with receiving() as lms, serving(tmp_path, {"GRADER_RESULT_URL": lms.url}, past) as server:
        server.book.enrol([Author("soon")])
        decide(server.book, "soon", [Extend(datetime(2099, 1, 1))], by="staff")
        status_url = upload(server.client, "soon", WRONG)
        feedback_url = graded(server.client, status_url)["feedback_url"]
        with signed_in(server, "soon") as student:
            assert LATE not in student.get("/me").text
            due = datetime.now(UTC) + timedelta(seconds=1)
            decide(server.book, "soon", [Extend(due)], by="staff")

            assert [post["score"] for post in until(lambda: lms.posts)] == [40]
            assert datetime.now(UTC) > due and LATE in student.get("/me").text
        assert server.client.get(status_url).json()["score"] == 40
        assert HIDDEN[0] in server.client.get(feedback_url).text


def test_the_best_attempt_counts_but_is_not_named_before_release(server):
    for files in (RIGHT, WRONG):
        graded(server.client, upload(server.client, "best", files))
    refused = post(server.client, body_of("best", {"a.py": b"a third"}))
    assert refused.status_code == 403 and "all your attempts" in refused.json()["error"]
    with signed_in(server, "best") as student, marker(server) as staff:
        page = student.get("/me").text
        assert "Counts" not in page and "/ 100" not in page and 'type="file"' not in page
        assert student.hand_in(RIGHT).status_code == 403

        staff.submit("/review/publish", do="release")
        assert until(lambda: server.posted("best")) == [100]
        assert "Counts" in student.get("/me").text


def test_publishing_leaves_out_a_running_extension_unless_asked(server):
    graded(server.client, upload(server.client, "extended", RIGHT))
    decide(server.book, "extended", [Extend(datetime(2099, 2, 1, tzinfo=UTC))], by="staff")
    with marker(server) as staff:
        staff.submit("/review/publish", do="release")
        assert not server.book.grade("extended").released
        staff.submit("/review/publish", do="release", extended="on")
    assert until(lambda: server.posted("extended")) == [100]


@pytest.mark.parametrize(
    ("due", "status"),
    [("2098-01-08T00:00", 422), ("", 422), ("2099-01-08T00:00", 303)],
)
def test_a_date_typed_at_the_desk_only_ever_gives_more_time(server, due, status):
    graded(server.client, upload(server.client, student := f"until {due}".strip(), RIGHT))
    typed = {"version": server.book.grade(student).version, "due": due, "was:due": "2099"}
    with marker(server) as staff:
        assert staff.submit(f"/review/student?id={student}", **typed).status_code == status
    assert server.book.grade(student).due.day == (8 if status == 303 else 1)


def test_a_due_date_that_stands_for_never_can_be_shown(server):
    graded(server.client, upload(server.client, "never", RIGHT))
    never = datetime.fromisoformat("9999-12-31T23:59-05:00")
    decide(server.book, "never", [Extend(never)], by="staff")
    with signed_in(server, "never") as student, marker(server) as staff:
        assert (
            "9999" in student.get("/me").text and staff.get("/review/student?id=never").is_success
        )
