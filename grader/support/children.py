"""The processes that read students' files for us: how one is started, and held to its caps.

CPU time is what counts, so a busy machine changes no grade.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import Literal, Self

from grader.support.paths import HOME

POLL_SECONDS = 0.02


def python_running(statement: str, *arguments: object) -> list[str]:
    """The command for a Python that imports this very package, which a kit does not install."""
    # The working folder may be a student's, so it is not on the path (-P), and the folder that
    # holds the package is there only until the package is found.
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); import grader; del sys.path[0]; "
    return [sys.executable, "-P", "-c", start + statement, *map(str, (HOME, *arguments))]


class Watch:
    """Kills a process that goes over a cap while the `with` block runs."""

    def __init__(self, pid: int, seconds: float, memory: int, wall_seconds: float) -> None:
        import psutil

        self._psutil = psutil
        self.passed: Literal["time", "memory", "wall"] | None = None
        """Only a stalled machine reaches the cap on wall time, so that one is our fault."""
        self.seconds = 0.0
        self.memory = 0
        self._done = threading.Event()
        caps = pid, seconds, memory, time.monotonic() + wall_seconds
        self._thread = threading.Thread(target=self._watch, args=caps, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self, pid: int, seconds: float, memory: int, deadline: float) -> None:
        with suppress(self._psutil.Error):  # it has ended, which its pipe will tell
            process = self._psutil.Process(pid)
            before = sum(process.cpu_times()[:2])
            while not self._done.wait(POLL_SECONDS):
                # On Windows, a virtual environment's python only starts the real one.
                family = [process, *(process.children() if os.name == "nt" else ())]
                self.seconds = sum(sum(member.cpu_times()[:2]) for member in family) - before
                self.memory = sum(member.memory_info().rss for member in family)
                if self.seconds > seconds:
                    self.passed = "time"
                elif self.memory > memory:
                    self.passed = "memory"
                elif time.monotonic() > deadline:
                    self.passed = "wall"
                if self.passed:
                    for member in reversed(family):
                        member.kill()
                    return
