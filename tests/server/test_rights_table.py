"""Every route against every role, for a lone lab and for a course.

Each request aims at Ann, in lab `one`. She is in Ada's share there, and in Bob's in lab `two`.
Whoever is not Ann, Ada or an instructor must learn nothing of her there, and change nothing.
"""

import sqlite3
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import pytest
from fastapi.routing import iter_route_contexts
from msgspec.structs import replace
from starlette.routing import Mount

from grader.gradebook import Gradebook
from grader.marking import decide, mark_version, sharing, staff, team_version
from grader.marking.regrades import ask
from grader.results import Outcome, Quote, msg
from grader.scoring import Comment, MarkCheck
from grader.server.config import desk_config
from grader.server.course.app import course_app
from grader.server.course.site import CourseSite
from grader.viewing.running import RunReport
from tests.support.gradebooks import hand_in, result, rubric, submission
from tests.support.pictures import colour_blocks
from tests.support.staff import Visitors, add_member, visiting
from tests.support.whole_courses import ANN, CY, opened, write_course

pytestmark = pytest.mark.slow

NOBODY = frozenset()
INSTRUCTORS = frozenset({"instructor", "owner"})
HER_STAFF = INSTRUCTORS | {"her marker"}
STAFF = HER_STAFF | {"other marker"}
HERSELF = frozenset({"ann"})
STUDENTS = HERSELF | {"other student"}
SIGNED_IN = STAFF | STUDENTS
ANYONE = SIGNED_IN | {"stranger", "removed marker"}
HERS = ("Ann Lee", "Her own answer", "Her own code", "Her own plea", "For her eyes")
"""What only she and her staff may read."""


class Row(NamedTuple):
    request: str
    """A method and a route. What follows `?` is the query."""
    allowed: frozenset
    """Everyone else gets 401, 403 or 404."""
    form: dict = {}


# A secret in a path is one that was given out for something else, so those rows let nobody in.
ENTRANCE = [
    Row("GET /", ANYONE),
    Row("GET /login", ANYONE),
    Row("POST /login", NOBODY, {"name": "Ada", "key": "{token}"}),
    Row("GET /join/{key}", NOBODY),
    Row("POST /join/{key}", NOBODY, {"password": "a long password"}),
    Row("GET /lti/jwks", ANYONE),
    Row("GET /lti/{lms}.json", ANYONE),
    Row("GET /lti/register/{invitation}", NOBODY),
    Row("POST /lti/connect", NOBODY, {"ticket": "{token}"}),
    # With no launch to verify, these answer 400. tests/server/lti has real ones.
    *(Row(f"{m} /lti/{p}", ANYONE) for m in ("GET", "POST") for p in ("login", "launch", "select")),
    Row("POST /logout", SIGNED_IN),
]
OF_LAB_AND_COURSE = [
    Row("GET /healthz", ANYONE),
    Row("HEAD /healthz", ANYONE),
    Row("GET /openapi.json", ANYONE),
    Row("GET /status/{token}", NOBODY),
    Row("GET /feedback/{token}", NOBODY),
    Row("GET /me", STUDENTS),
    Row("GET /review", STAFF),
    Row("GET /review/grades.csv", INSTRUCTORS),
    Row("GET /review/publish", INSTRUCTORS),
    Row("POST /review/publish", INSTRUCTORS, {"do": "release"}),
    Row("GET /review/export", INSTRUCTORS),
    Row("POST /review/export", INSTRUCTORS),
    Row("GET /review/staff", INSTRUCTORS),
    Row("POST /review/staff", INSTRUCTORS, {"do": "link", "member": "Ida"}),
]
LAB = [
    *OF_LAB_AND_COURSE,
    Row("POST /hooks/upload", NOBODY),
    Row("GET /feedback/{token}/request", NOBODY),
    Row("POST /feedback/{token}/request", NOBODY, {"item": "total:", "message": "Why?"}),
    Row("POST /me", STUDENTS),
    Row("GET /me/{number}", HERSELF),
    Row("GET /me/{number}/state", HERSELF),
    Row("GET /me/{number}/request", HERSELF),
    Row("POST /me/{number}/request", HERSELF, {"item": "total:", "message": "Why?"}),
    Row("GET /review/class?q=lee", STAFF),
    Row("GET /review/requests", STAFF),
    Row("GET /review/student?id=1", HER_STAFF),
    Row("GET /review/student-view?id=1", HER_STAFF),
    Row("GET /review/state?id=1", HER_STAFF),
    Row("GET /review/work?id=1", HER_STAFF),
    Row("GET /review/file?attempt=1&name=a.py", HER_STAFF),
    Row("GET /review/picture?attempt=1&file=plot.png&number=0", HER_STAFF),
    Row("GET /review/run?attempt=1&file=a.py", HER_STAFF),
    Row("POST /review/run?attempt=1&file=a.py", HER_STAFF),
    Row("GET /review/student-files?id=1", HER_STAFF),
    Row("POST /review/student-files?id=1", HER_STAFF, {"reason": "mended"}),
    Row("POST /review/student?id=1", HER_STAFF, {"answer": "1", "answer:1": "No."}),
    Row("GET /review/across?check=explains", STAFF),
    Row("GET /review/across-version?check=explains", STAFF),
    Row(
        "POST /review/across?check=explains",
        STAFF,
        {"mark": "none:", "answer": "a1", "student:a1": "1 {mark} 1"},
    ),
    Row("GET /review/group?key=alike same", STAFF),
    Row("POST /review/group?key=alike same", STAFF, {"student": "{version}:1", "comment": "Hm."}),
    Row("POST /review/undo", STAFF, {"student": "1"}),
    Row("GET /review/items", STAFF),
    Row("POST /review/items", STAFF),
    Row("GET /review/teams", STAFF),
    Row("POST /review/teams", STAFF),
    Row("GET /review/bonus", INSTRUCTORS),
    Row("POST /review/bonus", INSTRUCTORS, {"version": "[]", "points": "1", "reason": "unclear"}),
    Row("POST /review/shares", INSTRUCTORS, {"do": "give", "student": "1", "marker": "Ada"}),
]
COURSE = [
    *OF_LAB_AND_COURSE,
    Row("GET /course/{token}", NOBODY),
    Row("GET /review/student?id=1", INSTRUCTORS),
    Row("GET /review/links.csv", INSTRUCTORS),
    Row("POST /review/zero", INSTRUCTORS, {"lab": "one"}),
]


def fill(folder, first, second):
    with Gradebook.for_grading(folder, rubric(essay="suggested")) as book:
        quote = Quote(msg("class.page"), f"{HERS[1] if first == ANN else 'Another'}.", "a.py")
        outcomes = (
            *result("sorts").outcomes[:2],
            Outcome("explains", "passed", 1, exhibits=(quote,)),
        )
        files = {
            "a.py": f"# {HERS[2] if first == ANN else ''}".encode(),
            "plot.png": colour_blocks(1),
        }
        attempt = book.add(submission(first), files)
        book.finish(attempt, "key", replace(result(behaviour="same"), outcomes=outcomes))
        hand_in(book, second, outcome=result("sorts", behaviour="same"))


@contextmanager
def lone_lab(folder):
    fill(folder, ANN, CY)
    with Gradebook.open(folder) as book, visiting(book) as visitors:
        yield visitors, visitors.site, {"": [*LAB, *ENTRANCE]}


@contextmanager
def course(folder):
    fill(folder / "out-one", ANN, CY)
    fill(folder / "out-two", CY, ANN)
    with opened(write_course(folder)) as book, ExitStack() as stack:
        site = CourseSite(book, desk_config("http://testserver"), "none", {})
        for each in (site, *site.labs.values()):
            stack.callback(each.viewer.close)
            stack.callback(each.views.close)
        tables = {"/labs/one": LAB, "": [*COURSE, *ENTRANCE]}
        yield Visitors(course_app(site), site), site.labs["one"], tables


@pytest.fixture(params=[lone_lab, course])
def server(request, tmp_path):
    with request.param(tmp_path) as (visitors, lab, tables):
        visitors.lab, visitors.tables = lab, tables
        yield visitors


def routes_of(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        if isinstance(route.original_route, Mount):
            yield from routes_of(route.app, route.path)
        else:
            yield from ((prefix, f"{method} {route.path}") for method in route.methods)


def test_the_table_has_every_route(server):
    listed = {
        (p, row.request.partition("?")[0]) for p, rows in server.tables.items() for row in rows
    }
    assert {(p.replace("two", "one"), route) for p, route in routes_of(server.app)} == listed


def clients_of(server):
    """By role, with the shares given and with something of Ann's on every page."""
    home, lab = server.site.home, server.lab
    ada, bob, eve = (add_member(home, name) for name in ("Ada", "Bob", "Eve"))
    add_member(home, "Ida", "instructor")
    for site in server.site.labs.values() or [lab]:
        hers, other = (ada, bob) if site is lab else (bob, ada)
        sharing.give(site.shared_lab, ANN.id, hers), sharing.give(site.shared_lab, CY.id, other)
    decide(lab.book, ANN.id, [MarkCheck("explains", 0.5), Comment(HERS[4])], by="Eve")
    ask(lab.book, ANN.id, 1, "check:explains", HERS[3])
    lab.runs.start = lab.runs.report = lambda *_: RunReport("a.py")
    clients = {
        "stranger": server.stranger(),
        "removed marker": server.member("Eve"),
        "other student": server.student(CY.id),
        "other marker": server.member("Bob"),
        "ann": server.student(ANN.id),
        "her marker": server.member("Ada"),
        "instructor": server.member("Ida"),
        "owner": server.owner(),
    }
    staff.remove(home, eve)
    return clients


def stored(server):
    """All that is stored of the students and the staff. Blobs hold keys and stamps."""
    dumps = []
    for book in (server.site.home, server.lab.book):
        with closing(sqlite3.connect(book.path)) as db:
            skipped = ('INSERT INTO "blobs"', 'INSERT INTO "ended_sessions"')
            dumps += (line for line in db.iterdump() if not line.startswith(skipped))
    return dumps


def send(server, client, prefix, row):
    lab, (method, _, path) = server.lab, row.request.partition(" ")
    grade = lab.book.grade(ANN.id)
    token = server.site.labs.get("two", lab).token("another purpose", ANN.id, 1)
    values = dict.fromkeys(("token", "key", "invitation"), token) | {"number": 1, "lms": "canvas"}
    values |= {"version": grade.version, "mark": mark_version(grade, "explains")}
    address = prefix + path.format(**values)
    if method != "POST":
        return client.request(method, address)
    form = {"version": team_version(lab.book, grade)} | row.form
    return client.submit(address, **{name: text.format(**values) for name, text in form.items()})


def test_nobody_reaches_what_is_not_theirs(server):
    clients, shown = clients_of(server), set()
    for prefix, rows in server.tables.items():
        for row in rows:
            for role, client in clients.items():
                before, answer = stored(server), send(server, client, prefix, row)
                case, status = (prefix, row.request, role), answer.status_code
                assert status < 500 and (status not in (401, 403, 404)) == (role in row.allowed), (
                    case
                )
                told = {text for text in HERS if text in answer.text}
                if role in row.allowed & (HER_STAFF | HERSELF):
                    shown |= told
                else:
                    assert not told and stored(server) == before, case
    assert shown == set(HERS)
    assert server.lab.book.grade(ANN.id).requests[0].answer.by == "Ada"


def test_a_share_or_an_attempt_in_one_lab_opens_nothing_in_another(tmp_path):
    with course(tmp_path) as (server, server.lab, _):
        clients = clients_of(server)
        for role, path, statuses in (
            ("her marker", "/review/student?id=1", [200, 404]),
            ("other marker", "/review/student?id=1", [404, 200]),
            ("her marker", "/review/file?attempt=2&name=a.py", [404, 404]),
            ("ann", "/me/1", [200, 404]),
            ("other student", "/me/1", [404, 200]),
        ):
            seen = [clients[role].get(f"/labs/{lab}{path}").status_code for lab in ("one", "two")]
            assert seen == statuses, (role, path)
