"""Grading on other machines, through Dask's `distributed`. The gradebook stays on this one.

A worker gets jobs only once it is admitted, so that a grade does not depend on the machine:

1. Its `mlp-grader` has the coordinator's version and code.
2. It is sent the assignment and its data, and builds the image if it has none.
3. Its image, and the archive formats that it can open, are those of most threads at the start.
4. The first worker computes the mistakes' signatures, and the others are sent them.

A worker that fails a step is asked again each minute. If all fail at the start, the command stops.
If the scheduler is lost, the coordinator connects again and admits the workers afresh. Several
coordinators may share the workers, which never get an LMS's token.

To try it on one machine, where no TLS is needed but any local user can run code on the workers:

    dask scheduler --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 &
    dask worker 127.0.0.1:8786 --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 &
    grader grade mlp hand-ins/ --out marks --cluster 127.0.0.1:8786
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from grader.assignment import Assignment
from grader.pipeline.cluster import on_worker
from grader.pipeline.cluster.bundle import pack
from grader.pipeline.cluster.executor import Cluster
from grader.pipeline.cluster.scheduler import Scheduler
from grader.pipeline.dispatch import Workers
from grader.pipeline.jobs import Job, Setup
from grader.results import Result
from grader.sandbox import Backend


class ClusterWorkers(Workers):
    def __init__(self, cluster: Cluster, setup: Setup) -> None:
        super().__init__(cluster, 0, setup)
        self._cluster = cluster

    @property
    def count(self) -> int:
        return max(1, self._cluster.threads)

    def submit(self, job: Job) -> Future[Result]:
        return self._cluster.submit(on_worker.grade, self._cluster.run, job)

    def warm_up(self, jobs: int | None = None) -> list[Future[None]]:
        """Each worker has done so before it was given a job."""
        return []

    def signatures(self) -> Future[bytes]:
        known: Future[bytes] = Future()
        known.set_result(self._cluster.signatures or b"")
        return known


@contextmanager
def cluster_workers(
    assignment: Assignment, backend: Backend, address: str, say: Callable[[list[str]], None]
) -> Iterator[Workers]:
    """Builds no image and starts no sandbox here: the workers tell what theirs is."""
    scheduler, fingerprint = Scheduler(address), assignment.fingerprint
    with Cluster(scheduler, pack(assignment, backend), say) as cluster:
        theirs = cluster.start()
        folder, settings = str(assignment.folder), assignment.settings
        setup = Setup(folder, settings, fingerprint, theirs.environment, theirs.engine)
        yield ClusterWorkers(cluster, setup)
