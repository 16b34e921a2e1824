"""Opens the workers that grade, on this machine or on a cluster."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from importlib.util import find_spec

from grader.assignment import Assignment
from grader.errors import UserError
from grader.messages import msg
from grader.pipeline.dispatch import Workers
from grader.pipeline.jobs import set_up
from grader.pipeline.launching import worker_modules
from grader.pipeline.processes import Processes, usable_cores
from grader.sandbox import Backend

__all__ = ["Workers", "local_workers", "open_workers"]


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
        raise UserError(msg("grading.jobs-on-cluster"))
    if not find_spec("distributed"):
        raise UserError(msg("grading.needs-dask"))
    from grader.pipeline.cluster import cluster_workers

    return cluster_workers(assignment, backend, cluster, say)


def _import(modules: list[str]) -> None:
    """While the coordinator checks the image."""
    for name in modules:
        import_module(name)
