"""Times `grader serve mlp` on loopback: python -m benchmarks.server [idle] [rush] [queue]

Each hand-in is whole (code, tests, report, figures) and unlike any other. One in three is wrong.
"""

import base64
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import click
import httpx
from standardwebhooks.webhooks import Webhook

from benchmarks.classes import MISTAKE, model_hand_in, signed
from benchmarks.measuring import GRADER, milliseconds, report, scratch_folder, stopwatch
from grader.assignment import load_assignment
from grader.cli import options
from grader.pipeline.classroom import Classroom, open_gradebook
from grader.pipeline.workers import local_workers
from grader.results import Author, Review, Submission, msg
from grader.sandbox import Backend
from grader.server.hook import SIGNED

SECRET = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
PASSWORD = secrets.token_urlsafe()
HAND_INS = (model_hand_in(MISTAKE), model_hand_in(), model_hand_in())
RUSH_RATE = 500 / 60


def wait_for(condition: Callable[[], object], pause: float = 0.02) -> None:
    deadline = time.monotonic() + 900
    while time.monotonic() < deadline:
        with suppress(httpx.ConnectError):
            if condition():
                return
        time.sleep(pause)
    sys.exit("The server did not get there in 15 minutes.")


@contextmanager
def serving(out: Path, sandbox: Backend) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*GRADER, "serve", "mlp", f"--out={out}", f"--port={port}", f"--sandbox={sandbox}"]
    env = os.environ | {"GRADER_HOOK_SECRET": SECRET, "GRADER_STAFF_PASSWORD": PASSWORD}
    with (
        out.with_name("log").open("wb") as log,
        subprocess.Popen(command, env=env, stdout=log, stderr=log) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
    ):
        try:
            wait_for(lambda: client.get("/healthz").is_success)
            yield client
        finally:
            server.terminate()


def queued(client: httpx.Client) -> int:
    health = client.get("/healthz").json()
    if health["stalled"]:
        sys.exit(f"The server is stalled ({health['stalled']}): run `grader serve` to see why.")
    return int(health["queued"])


def upload(client: httpx.Client, number: int) -> tuple[str, float]:
    """Gives the status_url, and the seconds that the acknowledgement took."""
    student, now = f"s{number}", datetime.now(UTC)
    files = signed(HAND_INS[number % 3], student)
    listed = [{"name": n, "content": base64.b64encode(data).decode()} for n, data in files.items()]
    body = json.dumps({"student": student, "files": listed})
    values = student, str(int(now.timestamp())), Webhook(SECRET).sign(student, now, body)
    headers = dict(zip(SIGNED, values, strict=True))
    started = time.perf_counter()
    answer = client.post("/hooks/upload", content=body, headers=headers).raise_for_status()
    return answer.json()["status_url"], time.perf_counter() - started


def feedback(client: httpx.Client, number: int) -> None:
    status_url, _ = upload(client, number)
    wait_for(lambda: not queued(client))
    client.get(client.get(status_url).json()["feedback_url"]).raise_for_status()


def idle(out: Path, sandbox: Backend, _: float) -> list[bool]:
    with serving(out, sandbox) as client:
        wait_for(lambda: not queued(client) and "grading.ready" in out.with_name("log").read_text())
        taken = []
        for number in range(10):
            time.sleep(1)
            with stopwatch() as span:
                feedback(client, number)
            taken.append(1000 * span.seconds)
    print(f"The first upload since the start: {taken[0]:.0f} ms")
    return [
        report("Upload to feedback, median", statistics.median(taken[1:]), "ms", at_most=1000),
        report("Upload to feedback, slowest", max(taken[1:]), "ms", at_most=1000),
    ]


def rush(out: Path, sandbox: Backend, scale: float) -> list[bool]:
    count = max(2, round(500 * scale))
    with serving(out, sandbox) as client, ThreadPoolExecutor(32) as senders:
        feedback(client, 3 * count)
        with stopwatch() as span:
            started, sent = time.perf_counter(), []
            for number in range(count):
                time.sleep(max(0, started + number / RUSH_RATE - time.perf_counter()))
                sent.append(senders.submit(upload, client, number))
            urls, seconds = zip(*(future.result() for future in sent), strict=True)
            wait_for(lambda: not queued(client), pause=0.5)
        if {client.get(url).json()["state"] for url in urls} != {"graded"}:
            sys.exit("Some uploads were not graded: the time is void.")
    slow = 1000 * statistics.quantiles(seconds, n=100, method="inclusive")[-1]
    print(f"{count} uploads; median acknowledgement {1000 * statistics.median(seconds):.0f} ms")
    return [
        report("Acknowledgement, 99th percentile", slow, "ms", at_most=200),
        report("First upload to last grade", span.seconds, "s", at_most=180 * scale),
    ]


def queue(out: Path, sandbox: Backend, scale: float) -> list[bool]:
    """The class shares its hand-ins, so that they are judged once. One in seven is in review."""
    assignment, size = load_assignment("mlp"), round(3000 * scale)
    with open_gradebook(assignment, out) as book, local_workers(assignment, sandbox, 1) as workers:
        with book.transaction(durable=False):
            for n in range(size):
                doubts = () if n % 7 else (Review(msg("scoring.time-unknown")),)
                author = Author(f"s{n}", f"Student {n}")
                book.add(Submission((author,), reviews=doubts), HAND_INS[n % 3])
        Classroom(book, workers).grade(book.pending())
    with serving(out, sandbox) as client:
        client.post("/login", data={"name": "Ada", "password": PASSWORD})
        cold, warm = (
            milliseconds(lambda: client.get("/review").raise_for_status(), times)
            for times in (1, 9)
        )
    return [
        report(f"Review queue of {size}, just after the start", cold, "ms", at_most=1000),
        report(f"Review queue of {size}, median", warm, "ms", at_most=1000),
    ]


MEASURES = {measure.__name__: measure for measure in (idle, rush, queue)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@options.sandbox
@click.option("--scale", default=1.0, help="Of the rush and of the class, for a quick try.")
def main(names: tuple[str, ...], sandbox: Backend, scale: float) -> None:
    met = []
    for name in names or MEASURES:
        with scratch_folder() as folder:
            met += MEASURES[name](folder / "out", sandbox, scale)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
