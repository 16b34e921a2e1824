"""The coordinator's side of the workers: jobs go out to an Executor, and results come back."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

import msgspec

from grader.assignment import Assignment
from grader.errors import UserError
from grader.pipeline.jobs import Job, Setup, set_up
from grader.pipeline.launching import worker_modules
from grader.pipeline.processes import Processes, usable_cores
from grader.results import Result
from grader.sandbox import Backend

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


@contextmanager
def local_workers(
    assignment: Assignment, backend: Backend, count: int | None, coming: int = 0
) -> Iterator[Workers]:
    """Workers start at their first job, or at once if jobs are known to be `coming`."""
    count = count or usable_cores()
    modules = worker_modules(backend)
    with Processes(count, modules) as executor:
        for _ in range(min(count, coming)):
            executor.submit(_import, modules)
        workers = Workers(executor, count, set_up(assignment, backend))
        if coming:
            workers.warm_up(coming)
        yield workers


def open_workers(
    assignment: Assignment,
    backend: Backend,
    count: int | None,
    cluster: str | None,
    say: Callable[[list[str]], None],
    coming: int = 0,
) -> AbstractContextManager[Workers]:
    """On this machine, or behind the Dask scheduler at `cluster`, of whose workers `say` tells."""
    if cluster is None:
        return local_workers(assignment, backend, count, coming)
    if count:
        raise UserError("--jobs is for this machine: on a cluster, give the workers --nthreads.")
    if not find_spec("distributed"):
        raise UserError(
            "--cluster needs Dask's `distributed`, which comes with the `cluster` extra: "
            "pip install 'mlp-grader[cluster]'"
        )
    from grader.pipeline.cluster import cluster_workers

    return cluster_workers(assignment, backend, cluster, say)


# The coordinator does not import pytest and the rest of the judge; only the workers do.


def _import(modules: list[str]) -> None:
    """While the coordinator checks the image."""
    for name in modules:
        import_module(name)


def _run(setup: bytes, job: Job) -> Result:
    from grader.pipeline.worker import run_job

    return run_job(setup, job)


def _warm_up(setup: bytes) -> None:
    from grader.pipeline.worker import warm_up

    warm_up(setup)


def _signatures(setup: bytes) -> bytes:
    from grader.pipeline.worker import signatures

    return signatures(setup)
