"""A request from the student's page to the desk, and its answer back."""

import lxml.html
import pytest

from grader.gradebook import outgoing
from grader.marking import decide, sharing
from grader.scoring import MarkCheck
from tests.support.desks import desk, send
from tests.support.gradebooks import book, change_rubric, hand_in, result, scores  # noqa: F401
from tests.support.servers import WRONG, graded, marker, receiving, serving, until, upload
from tests.support.staff import add_member, visiting

QUESTION = {"item": "check:sorts", "message": "It sorts <b>well</b>."}


@pytest.fixture
def lab(book):  # noqa: F811
    """Ada has marked `a`, whose share has since gone to Bob."""
    hand_in(book, "a", outcome=result("sorts"))
    add_member(book, "Ada"), add_member(book, "Eve")
    decide(book, "a", [MarkCheck("sorts", 0.25)], by="Ada")
    sharing.give(sharing.SharedLab(book, book), "a", add_member(book, "Bob"))
    with visiting(book) as visitors:
        yield visitors


def link_to_form(page):
    return lxml.html.fromstring(page.text).xpath("//a[text()='Question an item']/@href")


def test_a_request_reaches_who_marked_it_and_the_answer_reaches_the_student(lab):
    student, ada = lab.student("a"), lab.member("Ada")
    assert ada.get("/review/student?id=a").status_code == 404
    [address] = link_to_form(student.get("/me/1"))
    assert send(student, student.get(address), QUESTION, "request").is_redirect

    assert "1 regrade request is waiting" in ada.get("/review").text
    assert "It sorts &lt;b&gt;well" in ada.get("/review/requests").text
    for other in ("Bob", "Eve"):
        assert "It sorts" not in lab.member(other).get("/review/requests").text
    typed = {"answer": "1", "answer:1": "It does, mostly."}
    refused = send(ada, desk(ada, "a"), typed | {"answer-points:1": "61"})
    assert refused.status_code == 422 and "It does, mostly." in refused.text
    assert send(ada, refused, {"answer": "1", "answer-points:1": "45,5"}).is_redirect

    assert scores(lab.book) == {"a": 85.5}
    shown = student.get("/me/1").text
    assert "It does, mostly." in shown and "The score went from 55 to 85.5." in shown
    assert "Ada" not in shown
    assert "No request is waiting" in ada.get("/review/requests").text


def test_an_unreleased_grade_takes_no_request_and_its_form_shows_no_points(lab):
    change_rubric(lab.book, policy={"release": "staff"})
    student = lab.student("a")
    assert not link_to_form(student.get("/me/1"))
    for page in (student.get("/me/1/request"), student.submit("/me/1/request", **QUESTION)):
        assert "released and final" in page.text and "/ 60" not in page.text
    assert not lab.book.grade("a").requests


def test_staff_cannot_ask_in_a_students_name(lab):
    address, bob = lab.site.feedback_url(lab.book.grade("a")), lab.member("Bob")
    assert "/feedback/" not in desk(bob, "a").text + bob.get("/review/student-view?id=a").text
    assert bob.submit(f"{address}/request", **QUESTION).status_code == 403


@pytest.mark.slow
def test_a_student_with_no_sign_in_asks_and_the_change_goes_out_by_the_usual_rule(tmp_path):
    with (
        receiving() as lms,
        serving(tmp_path, {"GRADER_RESULT_URL": lms.url}) as server,
        marker(server) as ada,
    ):
        status = graded(server.client, upload(server.client, "a", WRONG))
        until(lambda: lms.posts)
        [address] = link_to_form(server.client.get(status["feedback_url"]))
        asked = {"item": "part:signs", "message": "Why?"}
        assert send(server.client, server.client.get(address), asked, "request").is_redirect
        typed = {"answer": "1", "answer:1": "Half.", "answer-points:1": "30"}
        assert send(ada, desk(ada, "a"), typed).is_redirect
        assert "from 40 to 70" in server.client.get(status["feedback_url"]).text
        page = server.book.folder / "feedback/a.html"
        until(lambda: page.exists() and "from 40 to 70" in page.read_text("utf-8"))

        [destination] = server.site.outbox.served
        assert [item.status for item in outgoing(server.book, destination)] == ["changed"]
        assert [post["score"] for post in lms.posts] == [40]
        change = f"{server.book.grade('a').version}:a"
        ada.submit("/review/publish", do="accept", destination=destination, student=change)
        until(lambda: [post["score"] for post in lms.posts] == [40, 70])
