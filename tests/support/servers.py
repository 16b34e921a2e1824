"""A real server on loopback, with an assignment small enough to grade in milliseconds."""

import base64
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock

import httpx
from fastapi import Response
from standardwebhooks.webhooks import Webhook

from grader.assignment import load_assignment, write_folder
from grader.pipeline.workers import local_workers
from grader.server.run import open_server
from grader.server.sessions import Identity, sign_in

SECRET = "whsec_" + base64.b64encode(b"the secret of a server under test").decode()
PASSWORD = "a password for tests"
ENV = {"GRADER_HOOK_SECRET": SECRET, "GRADER_STAFF_PASSWORD": PASSWORD}

RIGHT = {"sums.py": b"def add(a, b):\n    return a + b\n"}
"""Scores 100."""
WRONG = {"sums.py": b"def add(a, b):\n    return abs(a) + b\n"}
"""Passes the public check only, and scores 40."""

SETTINGS = """
name = "sums"
title = { en = "Sums", fr = "Sommes" }

[code]
names = ["add"]
repair = false

[parts.small]
title = { en = "Small numbers", fr = "Petits nombres" }
points = 40

[parts.signs]
title = { en = "Signs", fr = "Signes" }
points = 60
"""
CHECK = '''
from grader.judge import check, expect


@check(part="{part}", points=1, fr="Une somme.")
def test_{part}(student):
    """{title}"""
    expect(student.add({a}, 3)).equals({a} + 3)
'''


def write_assignment(folder, settings="", files=None):
    """`settings` is added at the end, so it may start with more keys of the part `signs`."""
    files = {
        "assignment.toml": SETTINGS + settings,
        "public/test_small.py": CHECK.format(part="small", title="Two and three make five.", a=2),
        "hidden/test_signs.py": CHECK.format(part="signs", title="A negative number adds.", a=-71),
        "reference/sums.py": RIGHT["sums.py"].decode(),
        **(files or {}),
    }
    write_folder(folder, {name: text.encode() for name, text in files.items()})
    return load_assignment(folder)


def until(predicate, seconds=60):
    """Its first true value."""
    deadline = time.monotonic() + seconds
    while not (value := predicate()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.03)
    return value


@contextmanager
def serving(tmp_path, env=None, settings="", get_workers=None, assignment=None):
    """On `tmp_path / "out"`. `get_workers` is given the assignment."""
    assignment = assignment or write_assignment(tmp_path / "sums", settings)
    get_workers = get_workers or (lambda assignment: local_workers(assignment, "none", 1))
    with (
        mock.patch.dict(os.environ, ENV | (env or {})),
        open_server(assignment, tmp_path / "out", lambda: get_workers(assignment)) as server,
    ):
        url = f"http://127.0.0.1:{server.listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60) as client:
                site, login = server.site, server.app.state.staff_login
                yield SimpleNamespace(
                    url=url, site=site, book=site.book, client=client, login=login
                )
        finally:
            server.stop()
            thread.join()


def body_of(student, files, name=""):
    listed = [{"name": n, "content": base64.b64encode(data).decode()} for n, data in files.items()]
    return json.dumps({"student": student, "name": name, "files": listed}).encode()


def signed(body, receipt=None, at=None, secret=SECRET):
    receipt, at = receipt or str(uuid.uuid4()), at or datetime.now(UTC)
    return {
        "webhook-id": receipt,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": Webhook(secret).sign(receipt, at, body),
    }


def post(client, body, **signing):
    return client.post("/hooks/upload", content=body, headers=signed(body, **signing))


def upload(client, student, files, name="", **signing):
    """Gives the status_url."""
    answer = post(client, body_of(student, files, name), **signing)
    assert answer.status_code == 202, answer.text
    return answer.json()["status_url"]


def graded(client, status_url):
    return until(lambda: (status := client.get(status_url).json())["state"] == "graded" and status)


@contextmanager
def marker(server, name="Ada"):
    """A client signed in as staff. Its `submit` posts a form as the pages do."""
    with httpx.Client(base_url=server.url, timeout=60) as client:
        assert client.post("/login", data={"name": name, "password": PASSWORD}).is_redirect
        csrf = re.search(r'name="csrf" value="(.+?)"', client.get("/review").text)[1]
        client.submit = lambda path, **fields: client.post(path, data={"csrf": csrf, **fields})
        yield client


@contextmanager
def receiving():
    """An LMS that notes each verified result in `posts`, and answers with `status`."""
    lms = SimpleNamespace(posts=[], status=200, headers={})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            result, status = Webhook(SECRET).verify(body, dict(self.headers)), lms.status
            lms.posts.append({"id": self.headers["webhook-id"], "answer": status, **result})
            self.send_response(status)
            for name, value in lms.headers.items():
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        lms.url = f"http://127.0.0.1:{server.server_port}/grades"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield lms
        finally:
            server.shutdown()


@contextmanager
def signed_in(server, student, name=""):
    """A student's client, as after a launch. Its `hand_in` posts files as their page does."""
    cookie = session_cookie(server, Identity(student, name, csrf=(csrf := uuid.uuid4().hex)))
    with httpx.Client(base_url=server.url, timeout=60, cookies=cookie) as client:
        client.hand_in = lambda files, csrf=csrf: client.post(
            "/me", data={"csrf": csrf}, files=[("files", file) for file in files.items()]
        )
        yield client


def session_cookie(server, identity):
    sign_in(server.site, response := Response(), identity)
    return dict([response.headers["set-cookie"].partition(";")[0].split("=", 1)])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def launch(assignment, out, port, log, *options, env=None):
    """`grader serve` as its own process."""
    command = [sys.executable, "-m", "grader", "serve", assignment, "--out", out, "--port", port]
    with log.open("ab") as file:
        return subprocess.Popen(
            [*map(str, command), *options],
            env=os.environ | (ENV if env is None else env),
            stdout=file,
            stderr=file,
        )


def answers(client):
    try:
        return client.get("/healthz").is_success
    except httpx.TransportError:
        return False
