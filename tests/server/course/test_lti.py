"""One LTI registration for the labs of a course."""

import html
import re
from contextlib import contextmanager

import httpx
import pytest

from tests.support.launches import Visitor, form_in, lti, register, secret
from tests.support.platforms import CLAIM, INSTRUCTOR, ROLE, SPEC, TOOL, platform
from tests.support.servers import RIGHT, WRONG, marker, until
from tests.support.whole_courses import grader, in_days, serving_course, totals, write_course

pytestmark = pytest.mark.slow

LINKING = SPEC + "lti-dl/claim/deep_linking_settings"


def activity(lab):
    """The claims of an activity whose column is named after its lab."""
    return {"link": lab or "none", CLAIM + "custom": {"lab": lab} if lab else []}


@contextmanager
def course_in(family, file, labs=("one", "two", "total")):
    """The server and a platform, whose instructor has opened an activity for each of `labs`."""
    with serving_course(file) as server, platform(family) as lms, Visitor(server) as teacher:
        register(server, lms)
        page = teacher.launch(lms, "teacher", roles=[INSTRUCTOR], select=True)
        lms.choice = teacher.submit(page, key=secret(server, "key"))
        for lab in labs:
            page = teacher.launch(lms, "teacher", roles=[INSTRUCTOR], **activity(lab))
            assert page.url.path == ("/review" if lab == "total" else f"/labs/{lab}/review")
        lms.teacher = teacher
        yield server, lms


def hand_in(visitor, lab, files):
    action, fields = form_in(visitor.get(f"/labs/{lab}/me"))
    return visitor.post(action, data=fields, files=[("files", file) for file in files.items()])


ANN = {
    "moodle": {"name": "Ann Lee", "email": "Ann@example.edu"},
    "canvas": {"name": "Lee, Ann", CLAIM + "lis": {"person_sourcedid": "1"}},
}


def test_deep_linking_picks_the_lab(folder):
    with course_in("canvas", write_course(folder, two=f"due = {(due := in_days(2))}"), ()) as (
        _,
        lms,
    ):
        tokens = re.findall(r'name="JWT" value="(.+?)"', lms.choice.text)
        for token in tokens:
            lms.teacher.post(form_in(lms.choice)[0], data={"JWT": token})
        assert [(item["custom"]["lab"], item["title"]) for item in lms.items] == [
            ("one", "Sums"),
            ("two", "Sums"),
            ("total", "Algebra"),
        ]
        assert lms.items[1]["submission"] == {"endDateTime": due}
        assert "email" not in lms.tool[TOOL]["claims"]

        fields = lms.login("teacher", roles=[INSTRUCTOR], select=True)
        lms.hints[fields["lti_message_hint"]][LINKING]["accept_multiple"] = True
        page = lms.teacher.submit(lms.teacher.post("/lti/login", data=fields))
        token = re.findall(r'name="JWT" value="(.+?)"', page.text)[-1]
        lms.teacher.post(form_in(page)[0], data={"JWT": token})
        assert lms.items[3:] == lms.items[:3]


@pytest.mark.parametrize("family", ["moodle", "canvas"])
def test_each_grade_goes_to_its_own_column_from_one_launch(folder, family):
    file = write_course(folder, two='policy = { release = "staff" }')
    with course_in(family, file) as (server, lms), Visitor(server) as ann, marker(server) as staff:
        assert ann.launch(lms, "u1", **ANN[family], **activity("one")).url.path == "/labs/one/me"
        hand_in(ann, "one", WRONG)
        hand_in(ann, "two", RIGHT)
        until(lambda: lms.cell("u1", "one").grade == 8 and server.labs["two"].grade("1").final)
        status = lti(server, "status")
        assert "Lab one: one; 1 sent" in status
        assert "Lab two: two; 1 not released" in status
        assert "Lab total: the total; 1 " in status
        assert len(lms.scores) == 1

        staff.submit("/labs/two/review/publish", do="release")
        until(lambda: lms.cell("u1", "two").grade == 20 and lms.cell("u1", "total").grade == 17)

        hand_in(ann, "one", RIGHT)
        page = until(lambda: "accept" in (found := staff.get("/review/publish").text) and found)
        assert lms.cell("u1", "total").grade == 17
        fields = re.findall(r'name="(destination|student)" value="(.*?)"', page)
        staff.submit("/review/publish", do="accept", **{n: html.unescape(v) for n, v in fields})
        until(lambda: lms.cell("u1", "total").grade == 20)


def test_what_a_student_can_edit_never_makes_them_someone_else(folder):
    forged = {"name": "Ann Lee", CLAIM + "lis": {"person_sourcedid": "1"}}
    with course_in("moodle", file := write_course(folder)) as (server, lms), Visitor(server) as eve:
        assert "email" in lms.tool[TOOL]["claims"]
        assert (
            "not found on the course" in eve.launch(lms, "u9", **forged, **activity("total")).text
        )
        for lab in ("one", "two"):
            hand_in(eve, lab, RIGHT)
        until(lambda: lms.cell("u9", "one").grade == lms.cell("u9", "two").grade == 20)
        assert lms.cell("u9", "total").grade is None
        assert totals(file)["1"] == "missing one, missing two"

        # She was Cy, as her login now shows. Her work and her total follow her.
        earlier = dict(eve.cookies)
        known = {"name": "Cy Roy", CLAIM + "ext": {"user_username": "cy"}}
        assert "Each lab counts" in eve.launch(lms, "u9", **known, **activity("total")).text
        until(lambda: lms.cell("u9", "total").grade == 20)
        with httpx.Client(base_url=server.url, cookies=earlier) as other_tab:
            hand_in(other_tab, "one", WRONG)
        until(lambda: lms.cell("u9", "one").grade == 8)
    assert totals(file) == {
        "1": "missing one, missing two",
        "2": "missing one, missing two",
        "3": 85,
    }


def test_an_activity_with_no_lab_gets_no_grade_and_an_unknown_lab_is_refused(folder):
    with (
        course_in("moodle", write_course(folder), ["total"]) as (server, lms),
        Visitor(server) as ann,
    ):
        page = lms.teacher.launch(lms, "teacher", roles=[INSTRUCTOR], **activity(""))
        assert "No lab was chosen" in page.text
        assert ann.launch(lms, "u1", **activity("three")).status_code == 404
        assert ann.launch(lms, "u1", **ANN["moodle"], **activity("")).url.path == "/me"
        for lab in ("one", "two"):
            hand_in(ann, lab, RIGHT)
        until(lambda: lms.cell("u1", "total").grade == 20)
        assert len(lms.scores) == 1
        # The instructor of an LMS's course sees those who came from it.
        table = lms.teacher.get("/review").text
        assert ("Ann Lee" in table, "Bob Ray" in table) == (True, False)


def test_an_assistant_launches_as_a_marker_of_every_lab(folder):
    assistant = {
        "name": "Tia",
        "roles": [INSTRUCTOR, ROLE + "membership/Instructor#TeachingAssistant"],
    }
    with course_in("canvas", write_course(folder)) as (server, lms), Visitor(server) as tia:
        for user, name in (("1", "Ann Lee"), ("2", "Bob Ray")):
            with Visitor(server) as student:
                known = {"name": name, CLAIM + "lis": {"person_sourcedid": user}}
                student.launch(lms, f"u{user}", **known, **activity("one"))
                hand_in(student, "one", RIGHT), hand_in(student, "two", RIGHT)

        def seen():
            desks = (f"/labs/{lab}/review/student?id={s}" for lab in ("one", "two") for s in "12")
            return [tia.get(desk).status_code for desk in desks]

        page = tia.launch(lms, "tia", **assistant, **activity("two"))
        assert page.url.path == "/labs/two/review"
        assert seen() == [200] * 4
        grader("staff", "give", folder / "out-one", "Bob Ray", "Tia")
        assert seen() == [404, 200, 200, 200]
        assert "Ann Lee" not in tia.get("/review").text
        for path in ("/review/publish", "/labs/one/review/publish", "/review/staff"):
            assert (tia.get(path).status_code, lms.teacher.get(path).status_code) == (403, 200)
        grader("staff", "remove", server.file, "Tia")
        assert seen() == [401] * 4
        assert tia.launch(lms, "tia", **assistant, **activity("one")).status_code == 403


def test_a_student_who_was_forgotten_leaves_no_trace_and_cannot_launch_again(folder):
    with course_in("moodle", file := write_course(folder)) as (server, lms), Visitor(server) as ann:
        ann.launch(lms, "user-of-ann", **ANN["moodle"], **activity("one"))
        hand_in(ann, "one", RIGHT), hand_in(ann, "two", WRONG)
        until(lambda: lms.cell("user-of-ann", "total").grade == 11)
        action, fields = form_in(ann.get("/labs/two/me/1/request"))
        asked = ann.post(action, data=fields | {"item": "total:", "message": "Her own plea"})
        assert "Her own plea" in asked.text
        grader("staff", "invite", file, "Ada")
        grader("staff", "share", file)
        grader("forget", file, "Ann Lee")
        assert hand_in(ann, "one", RIGHT).is_client_error
        assert "Ann Lee" not in lms.teacher.get("/review").text
        assert ann.launch(lms, "user-of-ann", **ANN["moodle"], **activity("one")).is_client_error
        assert (
            hand_in(ann, "one", RIGHT).is_client_error if ann.get("/labs/one/me").is_success else 1
        )
    kept = [p for name in ("course", "out-one", "out-two") for p in (folder / name).rglob("*")]
    for trace in (b"Ann Lee", b"ann@example", b"user-of-ann", b"Her own plea"):
        assert [p for p in kept if p.is_file() and trace in p.read_bytes()] == []
