"""The coordinator's side of the workers: jobs go out to an Executor, and results come back."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import TypeVar

import msgspec

from grader.pipeline.jobs import Job, Setup
from grader.results import Result

T = TypeVar("T")


class Workers:
    def __init__(self, executor: Executor, count: int, setup: Setup) -> None:
        self._count = count
        self.setup = setup
        self._executor = executor
        self._encoded = msgspec.msgpack.encode(setup)

    @property
    def count(self) -> int:
        """How many jobs can run at once. On a cluster it changes."""
        return self._count

    def submit(self, job: Job) -> Future[Result]:
        """Its exception is a UserError if the assignment is at fault, or else a fault of ours."""
        return self._executor.submit(_run, self._encoded, job)

    def warm_up(self, jobs: int | None = None) -> list[Future[None]]:
        """Have the workers that so many jobs need collect the checks and start their sandboxes."""
        count = min(self.count, jobs or self.count)
        return [self._executor.submit(_warm_up, self._encoded) for _ in range(count)]

    def signatures(self) -> Future[bytes]:
        """Those of the catalogued mistakes, encoded. Empty if there is no mistake."""
        return self._executor.submit(_signatures, self._encoded)

    def release(self) -> None:
        """No job will follow: the workers can close while the caller does something else."""
        self._executor.shutdown(wait=False)

    def run(self, jobs: Iterable[tuple[T, Job]]) -> Iterator[tuple[T, Future[Result]]]:
        """Give each as it ends. Few are taken ahead, so memory does not grow with the class."""
        running: dict[Future[Result], T] = {}

        def ended() -> Iterator[tuple[T, Future[Result]]]:
            # On Windows, Ctrl-C does not end a wait that has no timeout.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                yield running.pop(future), future

        for label, job in jobs:
            running[self.submit(job)] = label
            while len(running) >= 2 * self.count:
                yield from ended()
        while running:
            yield from ended()


# The coordinator does not import pytest and the rest of the judge; only the workers do.


def _run(setup: bytes, job: Job) -> Result:
    from grader.pipeline.worker import run_job

    return run_job(setup, job)


def _warm_up(setup: bytes) -> None:
    from grader.pipeline.worker import warm_up

    warm_up(setup)


def _signatures(setup: bytes) -> bytes:
    from grader.pipeline.worker import signatures

    return signatures(setup)
