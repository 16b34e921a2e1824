"""One server for the labs of a course: the hook, the workers and the pages."""

import csv
import html
import io
import re
from contextlib import contextmanager

import httpx
import pytest

from grader.course.file import read_course
from grader.gradebook import Gradebook
from grader.pipeline.workers import local_workers
from grader.results import Author
from grader.server.config import desk_config
from grader.server.course.app import course_app
from grader.server.course.run import open_course_desk
from grader.server.course.site import CourseSite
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
    write_assignment,
)
from tests.support.staff import Visitors
from tests.support.whole_courses import in_days, opened, serving_course, totals, write_course

pytestmark = pytest.mark.slow


def hook_of(server, lab):
    return httpx.Client(base_url=f"{server.url}/labs/{lab}", timeout=60)


def hand_in(server, lab, student, files, name=""):
    with hook_of(server, lab) as hook:
        return graded(hook, upload(hook, student, files, name))


def words(response):
    main = re.search("(?s)<main>(.*)</main>", response.text)[1]
    return " ".join(html.unescape(re.sub("<.*?>", " ", main)).split())


def test_each_lab_has_its_hook_and_its_results_say_which(folder):
    (folder / "teams.csv").write_text("team,student\nx,1\nx,2\n")
    file = write_course(folder, 'teams = "teams.csv"', one="teams = false")
    with receiving() as lms, serving_course(file, {"GRADER_RESULT_URL": lms.url}) as server:
        assert "/labs/one/feedback/" in hand_in(server, "one", "1", WRONG, "Annie")["feedback_url"]
        assert hand_in(server, "two", "ann@example.edu", RIGHT)["score"] == 100
        until(lambda: len(lms.posts) == 3)
        assert server.client.get("/healthz").json() == {"queued": 0, "stalled": []}
        assert post(server.client, body_of("1", RIGHT)).status_code == 404
    assert {(p["lab"], p["student"], p["score"]) for p in lms.posts} == {
        ("one", "1", 40),
        ("two", "ann@example.edu", 100),
        ("two", "2", 100),
    }
    assert totals(file) == {"1": 85, "2": "missing one", "3": "missing one, missing two"}
    assert "Ann Lee,85" in (folder / "course/grades.csv").read_text()


def test_an_id_that_the_roster_lacks_waits_for_staff_and_the_table_keeps_up(folder):
    with serving_course(write_course(folder)) as server:
        assert hand_in(server, "one", "1", WRONG)["score"] == 40
        status = hand_in(server, "one", "l", WRONG)
        assert (status["score"], status["needs_review"]) == (None, True)
        until(lambda: "Ann Lee,,100,10,40" in (folder / "course/grades.csv").read_text())


def test_a_lab_has_workers_only_while_it_has_work(folder):
    alive, started = set(), []

    @contextmanager
    def get_workers(assignment):
        with local_workers(assignment, "none", 1) as workers:
            lab, submit = assignment.folder.name, workers._executor.submit
            workers._executor.submit = lambda *job: started.append(lab) or submit(*job)
            alive.add(lab)
            try:
                yield workers
            finally:
                alive.discard(lab)

    with serving_course(write_course(folder), None, get_workers, idle_seconds=0) as server:
        until(lambda: server.site.loops[0].may_send.is_set() and not alive)
        assert started == []
        for files, score in ((WRONG, 40), (RIGHT, 100)):
            assert hand_in(server, "two", "1", files)["score"] == score
            until(lambda: not alive)
        assert started == ["two", "two"]


def test_results_of_checks_that_changed_are_judged_again_though_nobody_comes(folder):
    with serving_course(file := write_course(folder)) as server:
        hand_in(server, "one", "1", WRONG)
    check = folder / "one/hidden/test_signs.py"
    check.write_text(check.read_text().replace("-71", "71"))
    with serving_course(file) as server:
        until(lambda: server.labs["one"].grade("1").score == 100)


def test_a_lab_takes_nothing_before_it_opens(folder):
    with serving_course(write_course(folder, two=f"opens = {in_days(1)}")) as server:
        with hook_of(server, "two") as hook:
            assert post(hook, body_of("1", RIGHT)).json()["code"] == "course.not-open"
        with signed_in(server, "1") as ann:
            assert "/labs/two" not in ann.get("/me").text
            assert "This lab opens on" in words(ann.get("/labs/two/me"))
        assert server.labs["two"].attempts_of("1") == []


def test_a_students_page_tells_nothing_of_an_unreleased_lab(folder):
    file = write_course(folder, two=f'due = {in_days(1)}\npolicy = {{ keep = "best" }}')
    with serving_course(file) as server, marker(server) as staff:
        for student, attempts in (("1", (RIGHT, WRONG)), ("2", (WRONG, RIGHT))):
            hand_in(server, "one", student, RIGHT)
            for files in attempts:
                hand_in(server, "two", student, files)
        links = {
            r["student"]: r
            for r in csv.DictReader(io.StringIO(staff.get("/review/links.csv").text))
        }
        assert links["1"]["email"] == "ann@example.edu"
        with signed_in(server, "1") as ann:
            own, private = ann.get("/me"), server.client.get(links["1"]["link"])
            assert words(own) == words(private) == words(server.client.get(links["2"]["link"]))
            assert "100 / 100" in words(own)
            assert "Results come later" in words(own)
            assert "Your total appears" in words(own)
            assert '"/labs/two/me/2"' in own.text  # her latest, and not her best
            assert "/me" not in private.text and 'href=""' not in private.text
            assert staff.submit("/labs/two/review/publish", do="release").is_redirect
            assert "Total 100 / 100" in words(ann.get("/me"))
            assert '"/labs/two/me/1"' in ann.get("/me").text
        assert server.client.get(links["1"]["link"] + "x").status_code == 404


def test_a_student_reaches_their_own_work_in_a_lab_that_numbers_people_otherwise(folder):
    assignment = write_assignment(folder / "one")
    with serving(folder, assignment=assignment) as alone:
        status = upload(alone.client, "2", WRONG, "Ann Lee")
        earlier = graded(alone.client, status)["feedback_url"].removeprefix(alone.url)
    (folder / "out").rename(folder / "out-one")
    with serving_course(write_course(folder)) as server:
        with signed_in(server, "1") as ann, signed_in(server, "2") as bob:
            assert ann.get("/labs/one/me/1").status_code == 200
            assert bob.get("/labs/one/me/1").status_code == 404
            assert "40" in words(ann.get("/me"))
            assert "40" not in words(bob.get("/me"))
        assert server.client.get(earlier).headers["location"] == "/labs/one" + earlier
    with Gradebook.open(folder / "out-one") as book:
        assert Author("2 (roster)", "Bob Ray") in book.people()


STAFF = """
[[staff]]
name = "Ida"
role = "instructor"
[[staff]]
name = "Max"
email = "max@example.edu"
groups = ["B"]
[[staff]]
name = "Moe"
groups = ["a"]
"""


@contextmanager
def joined(server, name):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        assert client.post(server.invitations[name], data={"password": "x" * 12}).is_redirect
        yield client


def test_the_files_staff_are_invited_and_a_marker_gets_only_their_share(folder):
    file = write_course(folder, end=STAFF)
    with serving_course(file) as server:
        for student in "123":
            hand_in(server, "one", student, RIGHT)
        with joined(server, "Ida") as ida, joined(server, "Max") as marks:
            assert "3 final" in words(ida.get("/review"))
            assert "Bob Ray" not in words(ida.get("/review", params={"q": "roy"}))
            assert "1 final" in words(marks.get("/review"))
            assert "Cy Roy" not in marks.get("/review").text
            share = words(marks.get("/labs/one/review/class"))
            assert ("Cy Roy" in share, "Ann Lee" in share) == (True, False)
    with serving_course(file) as server:
        assert list(server.invitations) == ["Moe"]


def test_zeros_are_given_from_the_table_unless_the_file_was_edited(folder):
    with serving_course(file := write_course(folder)) as server, marker(server) as staff:
        hand_in(server, "two", "1", RIGHT)
        assert "Give 0 to 3 students" in words(staff.get("/review"))
        text = file.read_text()
        file.write_text(text.replace("weight = 3", "weight = 4"))
        until(lambda: "Start the server again" in staff.get("/review").text)
        assert not server.site.loops[0].may_send.is_set()
        assert staff.submit("/review/zero", lab="one").status_code == 422
        file.write_text(text)
        assert staff.submit("/review/zero", lab="one").is_redirect
        assert "1,Ann Lee,75,100" in staff.get("/review/grades.csv").text


def test_a_desk_gives_private_links_only_to_a_server_that_has_run(folder):
    def links_at_desk():
        with opened(file) as book:
            site = CourseSite(book, desk_config("http://testserver"), "none", {})
            owner = Visitors(course_app(site, desk_only=True), site).owner()
            return "links.csv" in owner.get("/review").text, owner.get("/review/links.csv")

    file = write_course(folder)
    is_offered, answer = links_at_desk()
    assert (is_offered, answer.status_code) == (False, 409)
    with serving_course(file) as server:
        pass
    is_offered, answer = links_at_desk()
    assert is_offered and f"{server.url}/course/" in answer.text


def test_a_desk_has_the_files_staff(folder):
    with open_course_desk(read_course(write_course(folder, end=STAFF)), "none") as desk:
        owner = Visitors(desk.app, desk.site).owner()
        assert "Ida" in owner.get(f"{desk.site.config.url}/review/staff").text


def test_a_served_labs_publish_page_knows_that_students_can_come(folder):
    with (
        serving_course(write_course(folder), {"GRADER_HOOK_SECRET": ""}) as server,
        marker(server) as staff,
    ):
        assert "No student signs in" not in staff.get("/labs/one/review/publish").text
