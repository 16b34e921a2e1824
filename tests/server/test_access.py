"""Who gets in, and what each may see and do."""

import httpx
import pytest

from grader.server.sessions import Identity
from tests.support.servers import (
    PASSWORD,
    RIGHT,
    WRONG,
    body_of,
    marker,
    post,
    serving,
    session_cookie,
    signed_in,
    until,
)

STAFF_PAGES = (
    "/review",
    "/review/class",
    "/review/student?id=ann",
    "/review/state?id=ann",
    "/review/group?key=x",
    "/review/publish",
    "/review/file?attempt=1&name=sums.py",
    "/review/grades.csv",
    "/review/across",
    "/review/across-version",
    "/review/items",
    "/review/teams",
    "/review/bonus",
    "/review/student-files?id=ann",
    "/review/export",
)
STAFF_FORMS = (
    "/review/student?id=ann",
    "/review/group?key=x",
    "/review/publish",
    "/review/across",
    "/review/items",
    "/review/teams",
    "/review/bonus",
    "/review/undo",
    "/review/run?attempt=1&file=sums.py",
    "/review/student-files?id=ann",
    "/review/export",
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"GRADER_MAX_UPLOAD_MB": "1", "GRADER_MAX_FILES": "2"}
    with serving(tmp_path_factory.mktemp("access"), limits) as server:
        with signed_in(server, "ann", "Ann") as ann:
            assert ann.hand_in(WRONG).headers["location"] == "/me/1"
            until(lambda: ann.get("/me/1/state").json()["done"])
        yield server


def test_staff_pages_are_closed_to_strangers_and_students(server):
    with signed_in(server, "ann") as student, marker(server) as staff:
        for path in STAFF_PAGES:
            statuses = [who.get(path).status_code for who in (server.client, student, staff)]
            assert statuses == [401, 403, 200], path
        for path in STAFF_FORMS:
            assert [who.post(path).status_code for who in (server.client, student)] == [401, 403]


def test_a_form_without_its_sessions_token_changes_nothing(server):
    with marker(server) as staff, signed_in(server, "ann") as student:
        for path in STAFF_FORMS:
            assert staff.submit(path, csrf="forged", do="release").status_code == 403
        assert student.hand_in(RIGHT, csrf="forged").status_code == 403
    assert not server.book.grade("ann").released and len(server.book.attempts_of("ann")) == 1


def test_a_cookie_that_was_tampered_with_is_no_session(server):
    [(name, student)] = session_cookie(server, Identity("ann")).items()
    [staff] = session_cookie(server, Identity("ann", role="staff")).values()
    spliced = f"{staff.rpartition('.')[0]}.{student.rpartition('.')[2]}"
    assert server.client.get("/review", headers={"cookie": f"{name}={spliced}"}).status_code == 401


def test_a_student_reads_their_own_feedback_and_nobody_elses(server):
    with signed_in(server, "ann") as ann, signed_in(server, "bo") as bo:
        assert "A negative number adds." in ann.get("/me/1").text
        assert [bo.get(path).status_code for path in ("/me/1", "/me/1/state")] == [404, 404]
        assert "/me/1" not in bo.get("/me").text


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({"a": b"", "b": b"", "c": b""}, 413, "more than 2 files"),
        ({"a": bytes(1_000_001)}, 413, "larger than 1 MB"),
        ({"a": bytes(3_000_000)}, 413, "larger than 1 MB"),
        ({}, 422, "no file"),
    ],
)
def test_a_students_bad_upload_gets_a_page_that_says_why(server, files, status, cause):
    with signed_in(server, "cy") as student:
        answer = student.hand_in(files)
    assert answer.status_code == status and cause in answer.text
    assert not server.book.attempts_of("cy")


def test_pages_are_framed_only_by_the_lms_that_launched_them(server):
    for frame, allowed in (("", "'none'"), ("https://lms.example", "https://lms.example")):
        [cookie] = session_cookie(server, Identity("ann", frame=frame)).items()
        headers = server.client.get("/me", headers={"cookie": "=".join(cookie)}).headers
        assert headers["content-security-policy"] == f"frame-ancestors {allowed}"


def test_signing_out_ends_the_session(server):
    with marker(server) as staff:
        staff.submit("/logout")
        assert staff.get("/review").status_code == 401


def test_a_cookie_copied_before_signing_out_is_refused_even_after_a_restart(tmp_path):
    def status(server, cookies):
        return httpx.get(f"{server.url}/review", cookies=cookies, verify=False).status_code

    with serving(tmp_path) as server, marker(server) as staff, marker(server) as elsewhere:
        copied, other = dict(staff.cookies), dict(elsewhere.cookies)
        assert status(server, copied) == 200
        staff.submit("/logout")
        assert (status(server, copied), status(server, other)) == (401, 200)
    with serving(tmp_path) as server:
        assert (status(server, copied), status(server, other)) == (401, 200)


def test_guessing_the_password_is_slowed_down_for_that_address_alone(server):
    def try_from(address, password):
        form, proxied = {"name": "Eve", "password": password}, {"x-forwarded-for": address}
        return httpx.post(
            f"{server.url}/login", data=form, headers=proxied, verify=False
        ).status_code

    assert [try_from("192.0.2.1", f"guess {n}") for n in range(11)] == [401] * 10 + [429]
    assert [try_from(address, PASSWORD) for address in ("192.0.2.1", "192.0.2.2")] == [429, 303]


def test_with_no_configuration_the_hook_is_off_and_a_link_lets_one_marker_in(tmp_path):
    env = {"GRADER_HOOK_SECRET": "", "GRADER_STAFF_PASSWORD": "", "GRADER_POSTS_PER_MINUTE": "5"}
    with serving(tmp_path, env) as server:
        client, link, told = server.client, server.login.link, []
        server.login.tell = told.append
        assert post(client, body_of("ann", RIGHT)).status_code == 404
        assert client.post("/login", data={"name": "Eve", "password": ""}).status_code == 401

        assert client.get(link).status_code == client.get(link).status_code == 200
        form = {"name": "Ada", "key": link.partition("key=")[2]}
        assert client.post("/login", data=form).is_redirect
        assert client.get("/review").status_code == 200
        assert client.post("/login", data=form).status_code == 401
        assert client.get(*told).status_code == 200

        flood = [client.post("/login") for _ in range(4)]
        assert flood[-1].status_code == 429 and "retry-after" in flood[-1].headers
