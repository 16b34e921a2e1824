"""What the benchmarks share: clocks, a memory gauge, and the `grader` command."""

import csv
import math
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

GRADER = (sys.executable, "-m", "grader")


@dataclass
class Span:
    seconds: float = 0.0
    cpu: float = 0.0
    """Seconds of the whole machine, so that containers and the engine count."""


@dataclass
class Peaks:
    """Resident megabytes. Pages that processes share are counted for each of them."""

    own: float = 0.0
    with_children: float = 0.0


@contextmanager
def stopwatch() -> Iterator[Span]:
    def busy() -> float:
        times = psutil.cpu_times()
        kinds = ("user", "nice", "system", "irq", "softirq")
        return math.fsum(getattr(times, kind, 0.0) for kind in kinds)

    span, start, cpu = Span(), time.perf_counter(), busy()
    yield span
    span.seconds, span.cpu = time.perf_counter() - start, busy() - cpu


@contextmanager
def timed(what: str) -> Iterator[None]:
    """Prints a line on work that is done in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    megabytes = psutil.Process().memory_info().rss >> 20
    print(f"  {what:<32}{wall:7.3f} s {cpu:7.3f} s of CPU {megabytes:5} MB")


def milliseconds(action: Callable[[], object], times: int) -> float:
    """The median."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        taken.append(time.perf_counter() - start)
    return 1000 * statistics.median(taken)


@contextmanager
def watching_memory() -> Iterator[Peaks]:
    """Of the command that this process runs meanwhile, five times a second."""
    peaks, over = Peaks(), threading.Event()

    def watch() -> None:
        while not over.wait(0.2):
            with suppress(psutil.Error):  # one of them has just ended
                for command in psutil.Process().children():
                    family = (command, *command.children(recursive=True))
                    sizes = [process.memory_info().rss / 2**20 for process in family]
                    peaks.own = max(peaks.own, sizes[0])
                    peaks.with_children = max(peaks.with_children, sum(sizes))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        over.set()
        watcher.join()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="grader-benchmark-") as folder:
        yield Path(folder)


def run(
    *command: object, cwd: Path | None = None, env: dict[str, str] | None = None, status: int = 0
) -> str:
    """What the command printed. With another exit status the benchmark ends: its time is void."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode != status:
        said = (done.stdout + done.stderr)[-3000:]
        sys.exit(f"`{' '.join(words[:8])}` exited with {done.returncode}:\n{said}")
    return done.stdout


def grade(
    assignment: str | Path,
    source: Path,
    out: Path,
    jobs: int,
    *options: str,
    under: Sequence[str] = (),
) -> Span:
    """Times the whole command. `under` is a command that runs it."""
    with stopwatch() as span:
        run(*under, *GRADER, "grade", assignment, source, "--out", out, "--jobs", jobs, *options)
    return span


def grades(out: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines()))


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def report(
    what: str, value: float, unit: str, at_least: float = 0.0, at_most: float = math.inf
) -> bool:
    """Prints a figure beside its goal, and says whether that is met."""
    met = at_least <= value <= at_most
    goal = f"{at_least:g} or more" if at_least else f"{at_most:g} at most"
    print(f"{what:44}{value:8.1f} {unit:3} goal: {goal:14}{verdict(met)}", flush=True)
    return met
