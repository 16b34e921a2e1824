"""The engine, the receiver or the server itself goes down, and nothing is lost."""

import itertools
import json
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from grader.errors import GraderFault, UserError
from grader.gradebook import Gradebook
from grader.pipeline.workers import local_workers
from grader.server import background, grading
from tests.support.servers import (
    ENV,
    RIGHT,
    WRONG,
    answers,
    free_port,
    graded,
    launch,
    marker,
    receiving,
    serving,
    until,
    upload,
    write_assignment,
)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(background, "PAUSE_AFTER_FAULT", 0.05)
    monkeypatch.setattr(grading, "FIRST_RETRY", 0.05)


def test_uploads_wait_for_the_engine_and_results_for_the_receiver(tmp_path):
    engine = threading.Event()

    @contextmanager
    def get_workers(assignment):
        if not engine.is_set():
            raise UserError("Docker is not running.")
        with local_workers(assignment, "none", 1) as workers:
            submit, failed = workers.submit, Future()
            failed.set_exception(GraderFault("The engine went away."))
            workers.submit = lambda job: submit(job) if engine.is_set() else failed
            yield workers

    with (
        receiving() as lms,
        serving(tmp_path, {"GRADER_RESULT_URL": lms.url}, get_workers=get_workers) as server,
        marker(server) as staff,
    ):
        client, lms.status = server.client, 503
        early = upload(client, "early", RIGHT)
        until(lambda: client.get("/healthz").raise_for_status().json()["stalled"] == ["grading"])
        assert client.get(early).json() == {"state": "queued"}
        assert "Docker is not running." in staff.get("/review").text
        engine.set()
        assert graded(client, early)["score"] == 100

        engine.clear()
        late = upload(client, "late", WRONG)
        until(lambda: client.get(late).json() == {"state": "failed"})
        assert server.book.grade("late").score is None
        engine.set()
        assert graded(client, late)["score"] == 40

        until(lambda: "answered 503" in staff.get("/review/publish").text)
        lms.status = 200
        until(lambda: len([post for post in lms.posts if post["answer"] == 200]) == 2)
        assert len(lms.posts) > 2 == len({post["id"] for post in lms.posts})


def test_changed_checks_are_run_again_before_a_grade_leaves(tmp_path):
    with serving(tmp_path) as server:
        graded(server.client, upload(server.client, "ann", WRONG))
    easier = (tmp_path / "sums/hidden/test_signs.py").read_text().replace("-71", "71")
    changed = write_assignment(tmp_path / "sums", files={"hidden/test_signs.py": easier})
    starts = itertools.count()

    def after_the_engine(assignment):
        if next(starts) < 5:
            raise UserError("Docker is not running yet.")
        return local_workers(assignment, "none", 1)

    with (
        receiving() as lms,
        serving(tmp_path, {"GRADER_RESULT_URL": lms.url}, "", after_the_engine, changed),
    ):
        assert until(lambda: lms.posts)[0]["score"] == 100


def test_a_result_that_cannot_be_stored_is_kept_or_fails_alone(tmp_path, monkeypatch):
    starts, locked = [], threading.Event()

    def get_workers(assignment):
        starts.append(assignment)
        return local_workers(assignment, "none", 1)

    with serving(tmp_path, get_workers=get_workers) as server:
        client, store = server.client, server.book.finish

        def finish(attempt, *result):
            if locked.is_set():
                raise GraderFault("Another program keeps the gradebook locked.")
            if attempt.students == ["odd"]:
                raise OverflowError("a bug of ours")
            store(attempt, *result)

        monkeypatch.setattr(server.book, "finish", finish)
        locked.set()
        waiting = upload(client, "ann", RIGHT)
        until(lambda: client.get("/healthz").json()["stalled"] == ["grading"])
        locked.clear()
        assert graded(client, waiting)["score"] == 100 and len(starts) == 1

        upload(client, "odd", {"odd.py": b""})
        assert graded(client, upload(client, "bo", WRONG))["score"] == 40
        assert "a bug of ours" in server.book.grade("odd").fault


@pytest.mark.slow
def test_killed_at_random_during_200_uploads_it_loses_none_and_doubles_none(tmp_path):
    assignment, out = write_assignment(tmp_path / "sums").folder, tmp_path / "out"
    port, log, rng = free_port(), tmp_path / "log", random.Random(7)
    expected = {f"s{n}": 100 if n % 3 else 40 for n in range(200)}
    allowed, acknowledged = threading.Semaphore(0), {}

    def send(student):
        """As an LMS does: again and again, with one id, until it is acknowledged."""
        files = {**(RIGHT if expected[student] == 100 else WRONG), "id.txt": student.encode()}
        allowed.acquire(timeout=200)
        while student not in acknowledged and not client.is_closed:
            with suppress(httpx.TransportError):
                acknowledged[student] = upload(client, student, files, receipt=student)
            time.sleep(0.05)

    with (
        receiving() as lms,
        ThreadPoolExecutor(4) as pool,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
    ):
        env = ENV | {"GRADER_RESULT_URL": lms.url}
        sending = [pool.submit(send, student) for student in expected]
        server, orphans = None, []
        try:
            for life in range(5):
                server = launch(assignment, out, port, log, "--sandbox", "none", "-j1", env=env)
                until(lambda: answers(client))
                if life == 4:
                    break
                # With uploads, gradings and deliveries all under way.
                allowed.release(10)
                posts = len(lms.posts)
                until(lambda: len(lms.posts) > posts)  # noqa: B023
                allowed.release(40)
                time.sleep(rng.uniform(0.02, 0.5))
                orphans += psutil.Process(server.pid).children(recursive=True)
                server.kill()
                server.wait()
            for future in sending:
                future.result(120)
            scores = {name: graded(client, url)["score"] for name, url in acknowledged.items()}
            until(lambda: len({post["student"] for post in lms.posts}) == 200)
            server.terminate()
            assert server.wait(60) == 0
        finally:
            allowed.release(200)
            server.kill()

    assert scores == expected
    delivered = defaultdict(set)
    for post in lms.posts:
        delivered[post["student"]].add((post["id"], post["score"]))
    assert {student: [s for _, s in posts] for student, posts in delivered.items()} == {
        student: [score] for student, score in expected.items()
    }
    assert len(lms.posts) <= 204  # only the one in the air at a kill may be repeated
    with Gradebook.open(out) as book:
        for table in ("attempts", "gradings", "deliveries"):
            assert book.query(f"SELECT count(*) FROM {table}") == [(200,)]
    written = (json.loads(path.read_bytes()) for path in out.glob("results/*.json"))
    assert {result["student"]: result["score"] for result in written} == expected
    until(lambda: not any(map(is_alive, orphans)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
