"""Two courses on one server: what the staff of each see and may do."""

import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from fastapi import FastAPI

from grader.cli import main
from grader.server import review
from tests.support.launches import Visitor, connect, connected, form_in
from tests.support.platforms import INSTRUCTOR, ROLE
from tests.support.servers import RIGHT, marker, serving, until

ASSISTANT = ROLE + "membership/Instructor#TeachingAssistant"
HELD = '\n[policy]\nrelease = "staff"\n'
REFUSED = "only a teacher of the course publishes"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("rights"), settings=HELD) as running:
        yield running


@pytest.fixture
def enter(server):
    """Gives a browser that has launched, whose `press` posts a form as the pages do."""
    with ExitStack() as stack:

        def enter(lms, user, roles=(INSTRUCTOR,), **login):
            browser = stack.enter_context(Visitor(server))
            csrf = form_in(browser.launch(lms, user, roles=roles, **login))[1]["csrf"]
            browser.press = lambda path, **fields: browser.post(path, data={"csrf": csrf, **fields})
            return browser

        yield enter


def hand_in(server, lms, name, **login):
    """A student's grade, for an upload that holds no code, and so is in review."""
    with Visitor(server) as student:
        student.launch(lms, name, name=name, **login)
        number = int(student.hand_in({"notes.txt": name.encode()}).url.path.rpartition("/")[2])
    until(lambda: server.book.attempt(number).state == "graded")
    return server.book.grade(server.book.attempt(number).students[0])


@pytest.fixture
def courses(server, moodle):
    """Ann is in course 7, and Zbigniew in course 8."""
    connect(server, moodle, course="8", link="2")
    theirs = hand_in(server, moodle, "Zbigniew", course="8", link="2")
    return SimpleNamespace(ours=hand_in(server, moodle, "Ann"), theirs=theirs)


def desk_of(grade):
    return f"/review/student?id={grade.student.id}"


def version_on(browser, grade):
    return re.search(r'name="version" value="(.*?)"', browser.get(desk_of(grade)).text)[1]


def group_of(grade):
    doubt = grade.reviews[0]
    return " ".join(("doubt", doubt.kind, *doubt.parts))


def test_no_staff_page_or_download_shows_another_courses_student(server, moodle, enter, courses):
    app = FastAPI()
    review.install(app, server.site)
    routes = app.openapi()["paths"]
    paths = [path for path in routes if path.startswith("/review") and "get" in routes[path]]
    assert {"/review", "/review/file", "/review/grades.csv"} <= set(paths)
    # These two need a picture and a run, and review/test_work.py has their test.
    paths = [path for path in paths if path not in ("/review/picture", "/review/run")]
    # With two courses, neither's teacher manages the staff.
    paths.remove("/review/staff")
    teacher, theirs = enter(moodle, "teacher"), courses.theirs
    assert teacher.get("/review/staff").status_code == 403
    query = {"id": theirs.student.id, "attempt": theirs.attempt, "name": "notes.txt"}
    query["key"] = group_of(theirs)
    with marker(server) as owner:
        for path in paths:
            seen, whole = teacher.get(path, params=query), owner.get(path, params=query)
            assert whole.is_success, path
            assert "Zbigniew" not in seen.text, path
            assert seen.status_code == (
                404 if re.search("student|file|state|work", path) else 200
            ), path
    for path in ("/review", "/review/class", "/review/grades.csv", desk_of(courses.ours)):
        assert "Ann" in teacher.get(path).text and "Zbigniew" not in teacher.get(path).text
    query["attempt"] = courses.ours.attempt
    assert teacher.get("/review/file", params=query).text == "Ann"


def test_no_form_decides_for_another_courses_student(server, moodle, enter, courses):
    teacher, ours, theirs = enter(moodle, "teacher"), courses.ours, courses.theirs
    version = version_on(enter(moodle, "teacher", course="8", link="2"), theirs)
    assert teacher.press(desk_of(theirs), version=version, do="release").status_code == 404
    ticks = [f"{grade.version}:{grade.student.id}" for grade in (ours, theirs)]
    teacher.press(f"/review/group?key={group_of(ours)}", student=ticks, comment="See me.")
    teacher.press("/review/publish", do="release")
    now = server.book.grade(ours.student.id)
    assert (now.comment, now.released) == ("See me.", True)
    assert server.book.decisions([theirs.student.id])[theirs.student.id] == []


@pytest.mark.parametrize(
    ("family", "roles"), [("moodle", [INSTRUCTOR]), ("canvas", [INSTRUCTOR, ASSISTANT])]
)
def test_an_assistant_marks_and_does_not_publish(server, enter, family, roles):
    with connected(server, family) as lms:
        grade, assistant = hand_in(server, lms, "Ann"), enter(lms, "assistant", roles)
        student, desk = grade.student.id, desk_of(grade)
        typed = {"comment": "See me.", "was:comment": ""}
        assistant.press(desk, version=version_on(assistant, grade), **typed)
        assert 'value="release"' not in assistant.get(desk).text
        for answer in (
            assistant.get("/review/publish"),
            assistant.press("/review/publish", do="release"),
            assistant.press(desk, version=version_on(assistant, grade), do="release"),
        ):
            assert (answer.status_code, REFUSED in answer.text) == (403, True)
        now = server.book.grade(student)
        assert (now.comment, now.released) == ("See me.", False)

        enter(lms, "teacher").press("/review/publish", do="release")
        release = server.book.decisions([student])[student][-1].number
        answer = assistant.press(desk, version=version_on(assistant, grade), undo=release)
        assert (answer.status_code, server.book.grade(student).released) == (403, True)


def test_a_second_teacher_publishes_once_the_lms_has_shown_their_rights(moodle, canvas, enter):
    assert enter(canvas, "colleague").get("/review/publish").is_success
    colleague = enter(moodle, "colleague")
    assert colleague.get("/review/publish").status_code == 403
    colleague.launch(moodle, "colleague", roles=[INSTRUCTOR], select=True)
    assert enter(moodle, "colleague").get("/review/publish").is_success


def test_a_student_who_was_forgotten_does_not_come_back_by_launching(server, moodle, visitor):
    visitor.launch(moodle, "2")
    number = int(visitor.hand_in(RIGHT).url.path.rpartition("/")[2])
    until(lambda: server.book.attempt(number).state == "graded")
    [student] = server.book.attempt(number).students
    done = CliRunner().invoke(main, ["forget", str(server.book.folder), student], input="y\n")
    assert done.exit_code == 0, done.output
    assert visitor.launch(moodle, "2").status_code == 403
    assert student not in [person.id for person in server.book.people()]
