"""Holds a process to caps on CPU time and memory.

CPU time is what counts, so a busy machine changes no grade.
"""

import threading
import time
from contextlib import suppress
from typing import Literal, NamedTuple, Self

POLL_SECONDS = 0.02


class ProcessCaps(NamedTuple):
    seconds: float
    """Of CPU time."""
    memory: int
    """In bytes."""
    wall_seconds: float
    """Only a stalled machine reaches this one, so that is our fault and not the file's."""
    starts_programs: bool = False
    """Whether the process starts others, which then count too. Looking for them is slow."""


class Watch:
    """Kills a process that goes over a cap while the `with` block runs."""

    def __init__(self, pid: int, caps: ProcessCaps) -> None:
        self.passed: Literal["time", "memory", "wall"] | None = None
        self.seconds = 0.0
        self.memory = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(pid, caps), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self, pid: int, caps: ProcessCaps) -> None:
        import psutil

        deadline = time.monotonic() + caps.wall_seconds
        with suppress(psutil.Error):  # it has ended, which its pipe will tell
            process = psutil.Process(pid)
            before = sum(process.cpu_times()[:4])
            while not self.passed:
                family = [process, *(process.children() if caps.starts_programs else ())]
                self.seconds, self.memory = -before, 0
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        self.seconds += sum(member.cpu_times()[:4])
                        self.memory += member.memory_info().rss
                if self.seconds > caps.seconds:
                    self.passed = "time"
                elif self.memory > caps.memory:
                    self.passed = "memory"
                elif time.monotonic() > deadline:
                    self.passed = "wall"
                elif self._done.wait(POLL_SECONDS):
                    return
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
