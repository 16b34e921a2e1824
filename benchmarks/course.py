"""Times the table of a course of 8 labs, and counts the sandboxes that its server holds.

    python -m benchmarks.course [STUDENTS]

Each lab is `mlp`, and each of the 3,000 students has the reference's result in each. The table is
opened from the moment that the server answers, while it still goes through the labs' folders, and
again once it is at rest. It exits with 1 if a goal is missed.
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from benchmarks.classes import model_hand_in, write_class
from benchmarks.measuring import GRADER, grade, report, run, scratch_folder, stopwatch
from benchmarks.server import PASSWORD, SECRET, queued, upload, wait_for
from grader.gradebook import Gradebook
from grader.results import Author, Submission
from grader.sandbox.environment import BOOT
from grader.server.course.run import IDLE_SECONDS

LABS = [f"lab{n}" for n in range(1, 9)]
GOAL_MS = 1000
AT_REST = 0.25
"""The share of a core under which the server, with its processes, has nothing left to do."""


def write_course(folder: Path, size: int) -> Path:
    """Nobody but the model is judged, so that it takes minutes."""
    write_class(folder / "in", [("model", dict(model_hand_in()))])
    grade("mlp", folder / "in", first := folder / LABS[0], 1, "--sandbox", "none")
    people = [Author(f"{n:05}", f"Student {n:05}") for n in range(size - 1)]
    with Gradebook.open(first) as book, book.transaction():
        [attempt] = book.current_attempts()
        files, result = book.files(attempt), book.grade("model").result
        assert result and attempt.key
        for person in people:
            book.finish(book.add(Submission((person,)), files), attempt.key, result)
    for lab in LABS[1:]:
        shutil.copytree(first, folder / lab)
    rows = (f"{person.id},{person.name}\n" for person in people)
    (folder / "roster.csv").write_text("".join(["id,name\nmodel,\n", *rows]))
    labs = (f'[labs.{lab}]\nassignment = "mlp"\nout = "{lab}"\n' for lab in LABS)
    (folder / "course.toml").write_text("".join(['title = "Big"\nroster = "roster.csv"\n', *labs]))
    return folder / "course.toml"


@contextmanager
def serving(course: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*GRADER, "serve", str(course), f"--port={port}", "--sandbox=none"]
    env = os.environ | {"GRADER_HOOK_SECRET": SECRET, "GRADER_STAFF_PASSWORD": PASSWORD}
    with (
        course.with_name("log").open("wb") as log,
        subprocess.Popen(command, env=env, stdout=log, stderr=log) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as client,
    ):
        try:
            with stopwatch() as start:
                wait_for(lambda: client.get("/healthz").is_success)
            print(f"  the server answers after {start.seconds:.1f} s")
            client.post("/login", data={"name": "Ada", "password": PASSWORD})
            yield client, psutil.Process(server.pid)
        finally:
            server.kill()  # it would first finish the folders, which are thrown away


def table_ms(client: httpx.Client) -> float:
    with stopwatch() as span:
        client.get("/review").raise_for_status()
    return 1000 * span.seconds


def sandbox_processes(server: psutil.Process) -> int:
    count = 0
    for process in server.children(recursive=True):
        with suppress(psutil.Error):  # it has just ended
            count += BOOT in process.cmdline()
    return count


def load(server: psutil.Process) -> float:
    """The share of a core that it and its processes use, over five seconds."""

    def used() -> float:
        seconds = 0.0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    before = used()
    time.sleep(5)
    return (used() - before) / 5


def measure(course: Path) -> bool:
    for when in ("the first time", "again"):
        with stopwatch() as span:
            run(*GRADER, "course", course)
        print(f"  `grader course`, {when}: {span.seconds:.1f} s")
    with serving(course) as (client, server):
        busy = [table_ms(client) for _ in range(5)]
        met = report("the table, slowest just after the start", max(busy), "ms", at_most=GOAL_MS)
        while (share := load(server)) > AT_REST:
            pass
        rested = statistics.median(table_ms(client) for _ in range(9))
        met &= report("the table, at rest", rested, "ms", at_most=GOAL_MS)
        megabytes = server.memory_info().rss >> 20
        print(f"  at rest the server takes {share:.0%} of a core, and {megabytes} MB of its own")
        met &= report("sandbox processes, with no lab in use", sandbox_processes(server), "", 0, 0)

        with (
            httpx.Client(base_url=f"{client.base_url}/labs/{LABS[0]}") as hook,
            stopwatch() as span,
        ):
            upload(hook, 1)
            wait_for(lambda: not queued(client), 0.1)
        print(f"  a first hand-in is graded in {span.seconds:.1f} s")
        met &= report("the table, after it", table_ms(client), "ms", at_most=GOAL_MS)
        met &= report("sandbox processes, with one in use", sandbox_processes(server), "", 1)
        time.sleep(IDLE_SECONDS + 15)
        met &= report("sandbox processes, once it is idle", sandbox_processes(server), "", 0, 0)
    return met


def main(size: int = 3000) -> None:
    with scratch_folder() as folder:
        sys.exit(not measure(write_course(folder, size)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
