import base64
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import GraderFault
from grader.outputs import forget
from grader.server.hook import parse_upload
from grader.server.refusals import Refused
from tests.support.servers import (
    ENV,
    RIGHT,
    WRONG,
    body_of,
    graded,
    post,
    receiving,
    serving,
    signed,
    until,
    upload,
)

LIMITS = {"GRADER_MAX_UPLOAD_MB": "1", "GRADER_MAX_FILES": "5"}
POLICY = "[policy]\nattempts_per_hour = 3"
HIDDEN_BEST = 'keep = "best"\nrelease = "staff"'
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with receiving() as lms:
        env = LIMITS | {"GRADER_RESULT_URL": lms.url}
        with serving(tmp_path_factory.mktemp("hook"), env, POLICY) as server:
            server.lms = lms
            yield server


def attempts(server):
    return server.book.query("SELECT count(*) FROM attempts")[0][0]


def test_an_upload_is_stored_graded_written_out_and_posted(server):
    status_url = upload(server.client, "ann", WRONG, "Ann Lee", receipt="first")
    assert server.book.files(*server.book.attempts_of("ann")) == WRONG

    status = graded(server.client, status_url)
    assert (status["score"], status["max_score"], status["needs_review"]) == (40, 100, False)
    assert "A negative number adds." in server.client.get(status["feedback_url"]).text
    table = server.book.folder / "grades.csv"
    until(lambda: table.exists() and "ann,Ann Lee,40" in table.read_text("utf-8-sig"))
    result = server.book.folder / "results/ann.json"
    until(lambda: result.exists() and json.loads(result.read_bytes())["score"] == 40)
    [posted] = until(lambda: [p for p in server.lms.posts if p["student"] == "ann"])
    assert (posted["score"], posted["upload_ids"]) == (40, ["first"])
    assert posted["feedback_url"] == status["feedback_url"]


def test_one_id_is_one_attempt_however_often_and_with_whatever_it_comes(server):
    with ThreadPoolExecutor(6) as pool:
        urls = set(pool.map(lambda _: upload(server.client, "bo", RIGHT, receipt="x"), range(6)))
    urls.add(upload(server.client, "bo", WRONG, receipt="x"))
    assert len(urls) == len(server.book.attempts_of("bo")) == 1


def test_each_attempt_keeps_its_own_status_and_the_last_counts(server):
    first, second = (upload(server.client, "cy", files) for files in (RIGHT, WRONG))
    assert [graded(server.client, url)["score"] for url in (first, second)] == [100, 40]
    assert server.book.grade("cy").score == 40


@pytest.mark.parametrize(
    "signing",
    [
        {"secret": "whsec_" + base64.b64encode(b"another secret").decode()},
        {"at": timedelta(minutes=-6)},
        {"at": timedelta(minutes=6)},
        {"webhook-signature": ""},
        {"webhook-signature": "v1"},
        {"webhook-signature": "v1,é".encode()},
        {"webhook-timestamp": "nan"},
        {"webhook-id": "another"},
    ],
)
def test_a_missing_wrong_or_stale_signature_is_401_and_stores_nothing(server, signing):
    body, before = body_of("mallory", RIGHT), attempts(server)
    at = datetime.now(UTC) + signing.get("at", timedelta())
    headers = signed(body, at=at, secret=signing.get("secret", ENV["GRADER_HOOK_SECRET"]))
    headers |= {name: value for name, value in signing.items() if name in headers}
    assert server.client.post("/hooks/upload", content=body, headers=headers).status_code == 401
    assert attempts(server) == before


def test_a_known_id_with_a_wrong_signature_does_not_give_its_status_away(server):
    upload(server.client, "di", RIGHT, receipt="known")
    headers = signed(b"other bytes", receipt="known")
    assert server.client.post("/hooks/upload", content=b"{}", headers=headers).status_code == 401


def with_files(*files, student="ed"):
    listed = [{"name": name, "content": content} for name, content in files]
    return json.dumps({"student": student, "files": listed}).encode()


BAD_BODIES = {
    "not json": (b"student=ed", 400, "Send JSON"),
    "not utf-8": (b'{"student": "\xe9", "files": []}', 400, "UTF-8"),
    "deep": (b'{"x":' + b"[" * 100_000, 400, "Send JSON"),
    "a list": (b"[]", 422, "Expected `object`"),
    "no files field": (b'{"student": "ed"}', 422, "`files`"),
    "no file": (with_files(), 422, "no file"),
    "no student": (with_files(("a.py", ""), student=" "), 422, "`student`"),
    "two-line student": (with_files(("a.py", ""), student="a\nb"), 422, "`student`"),
    "not base64": (with_files(("a.py", "print(1)")), 422, "a.py is not base64"),
    "leads outside": (with_files(("../a.py", "")), 422, "relative path"),
    "absolute": (with_files(("C:\\a.py", "")), 422, "relative path"),
    "nul": (with_files(("\0", "")), 422, "control character"),
    "one name twice": (with_files(("a.py", "YQ=="), ("a.py", "Yg==")), 422, "named a.py"),
    "many files": (with_files(*((f"{n}.py", "") for n in range(6))), 413, "more than 5 files"),
    "large files": (body_of("ed", {"a": bytes(1_000_001)}), 413, "larger than 1 MB"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_is_refused_with_its_cause(server, case):
    (body, status, cause), before = BAD_BODIES[case], attempts(server)
    answer = post(server.client, body)
    assert answer.status_code == status and cause in answer.json()["error"]
    assert attempts(server) == before


@pytest.mark.parametrize(
    ("framing", "start"),
    [
        ("content-length: 900000000", b""),
        ("transfer-encoding: chunked", b"ffffff\r\n" + bytes(2_500_000)),
        ("content-length: 9000", b'{"files": [' + b'{"name": "a", "content": ""},' * 6),
    ],
    ids=["declared", "undeclared", "files"],
)
def test_a_body_past_the_limits_is_refused_before_its_end_is_sent(server, framing, start):
    headers = "".join(f"{name}: {value}\r\n" for name, value in signed(b"").items())
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 20) as link:
        link.sendall(
            f"POST /hooks/upload HTTP/1.1\r\nhost: x\r\n{headers}{framing}\r\n\r\n".encode()
        )
        link.sendall(start)
        assert link.recv(12) == b"HTTP/1.1 413"


def test_attempts_are_limited_in_rate_but_unchanged_files_cost_none(server):
    urls = [upload(server.client, "flo", {"a.py": bytes(n)}) for n in (1, 2, 3, 3)]
    assert urls[2] == urls[3]
    refused = post(server.client, body_of("flo", RIGHT))
    assert refused.status_code == 429 and 3500 < int(refused.headers["retry-after"]) <= 3600


def test_an_address_opens_nothing_but_its_own_attempt(server):
    own, other = (upload(server.client, student, RIGHT) for student in ("gil", "hal"))
    token, number = own.rpartition("/")[2], other.rpartition("/")[2].partition("-")[0]
    for path in (
        f"/status/{number}-{token.partition('-')[2]}",
        f"/status/{number}",
        f"/feedback/{token}",
        "/status/é-é",
        f"/status/{'0' * 5000}{token}",
        "/results/gil.json",
        "/feedback/gil.html",
    ):
        assert server.client.get(path).status_code == 404


def test_a_review_holds_the_score_back_and_keeps_its_reasons_for_staff(server):
    status = graded(server.client, upload(server.client, "ivy", {f"{MARKUP}.txt": b"?"}, MARKUP))
    assert (status["score"], status["needs_review"]) == (None, True)
    assert status["provisional_score"] == 0
    page = server.client.get(status["feedback_url"]).text
    assert "Provisional grade" in page and "at stake" not in page
    assert "&lt;img" in page and MARKUP not in page


def test_with_a_full_disk_nothing_is_acknowledged_and_the_same_id_works_later(server, monkeypatch):
    def full(*_):
        raise GraderFault(f"Cannot write {server.book.path}")

    with monkeypatch.context() as patch:
        patch.setattr(server.book, "upload", full)
        patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
        answer = post(server.client, body_of("full", RIGHT), receipt="full")
        assert answer.status_code == server.client.head("/healthz").status_code == 503
        assert "gradebook.sqlite" not in answer.text
    assert (
        graded(server.client, upload(server.client, "full", RIGHT, receipt="full"))["score"] == 100
    )


def test_an_upload_is_not_dated_later_because_the_gradebook_was_busy(server, monkeypatch):
    transaction, turns = server.book.transaction, []

    def after_waiting(**options):
        turns.append(datetime.now(UTC))
        return transaction(**options)

    def parse(body):
        monkeypatch.setattr(server.book, "transaction", after_waiting)
        return parse_upload(body)

    monkeypatch.setattr("grader.server.hook.parse_upload", parse)
    upload(server.client, "just-in-time", RIGHT)
    assert server.book.grade("just-in-time").submission.time <= turns[0]


def test_a_forgotten_students_addresses_are_dead(server):
    status_url = upload(server.client, "jo", RIGHT)
    feedback_url = graded(server.client, status_url)["feedback_url"]
    forget(server.book, server.book.find("jo"))
    assert {server.client.get(url).status_code for url in (status_url, feedback_url)} == {404}


def test_the_published_description_fits_what_the_hook_takes_and_gives(server):
    description = server.client.get("/openapi.json").json()
    body = body_of("kim", RIGHT)
    receipt = post(server.client, body).json()
    examples = {
        "Upload": json.loads(body),
        "Receipt": receipt,
        "Status": graded(server.client, receipt["status_url"]),
        "Posted": until(lambda: server.lms.posts)[0],
        "Error": post(server.client, b"").json(),
    }
    for name, example in examples.items():
        schema = description | {"$ref": f"#/components/schemas/{name}"}
        jsonschema.validate(example, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({}, schema)


def test_the_documented_sender_gets_a_score(server, tmp_path):
    (tmp_path / "sums.py").write_bytes(RIGHT["sums.py"])
    sender = Path(__file__).parents[2] / "docs/send_upload.py"
    command = [sys.executable, sender, server.url, "lu", tmp_path / "sums.py"]
    printed = subprocess.check_output(command, env=os.environ | ENV, timeout=60)
    assert json.loads(printed)["score"] == 100


def test_a_body_as_other_programs_write_it_means_the_same():
    wrapped = base64.encodebytes(bytes(200)).decode().replace("\n", "\r\n")
    sent = {"student": 7, "name": None, "course": 1, "files": [{"name": "a", "content": wrapped}]}
    body = json.dumps(sent, indent=2).encode("utf-8-sig")
    assert parse_upload(body) == parse_upload(body_of(" 7 ", {"a": bytes(200)}))


JSON = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)


@given(JSON, st.lists(st.fixed_dictionaries({"name": st.text(), "content": st.text() | JSON})))
def test_any_body_is_read_or_refused(student, files):
    try:
        author, read = parse_upload(json.dumps({"student": student, "files": files}).encode())
    except Refused as refused:
        assert refused.status in (400, 422)
    else:
        assert author.id and set(read) == {file["name"] for file in files}


@pytest.mark.slow
def test_with_a_roster_an_unknown_id_waits_for_staff(tmp_path):
    with serving(tmp_path) as server:
        server.book.put_blob("roster", b"id,name\ns106,Ann Lee\n")
        known, mistyped = (upload(server.client, id, RIGHT) for id in ("s106", "s1O6"))
        assert graded(server.client, known)["score"] == 100
        assert graded(server.client, mistyped)["score"] is None
        assert [doubt.kind for doubt in server.book.grade("s1O6").doubts] == [
            "intake.not-on-roster"
        ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "told"),
    [("", [True, False]), ('keep = "best"', [False, True]), (HIDDEN_BEST, [False, False])],
)
def test_an_attempt_that_does_not_count_says_so_unless_that_tells_of_hidden_results(
    tmp_path, policy, told
):
    with serving(tmp_path, settings=f"[policy]\n{policy}") as server:
        addresses = [upload(server.client, "ann", files) for files in (RIGHT, WRONG)]
        graded(server.client, addresses[-1])
        statuses = [graded(server.client, address) for address in addresses]
        pages = [server.client.get(status["feedback_url"]).text for status in statuses]
    assert ["set_aside" in status for status in statuses] == told
    assert ["This attempt does not count" in page for page in pages] == told
