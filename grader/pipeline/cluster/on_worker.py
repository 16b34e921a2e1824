"""What runs on a Dask worker: one coordinator's assignment, and the local workers that grade it.

They are child processes, as on one machine. A judge grades one job at a time and owns the name
`assignment`, so it could share the Dask worker's process with no other.
"""

import multiprocessing
import shutil
import tempfile
import threading
import time
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from distributed import get_worker

from grader.assignment import Assignment
from grader.pipeline.catalogue import SIGNATURES_FILE
from grader.pipeline.cluster.bundle import unpack
from grader.pipeline.dispatch import Workers
from grader.pipeline.jobs import Job, set_up
from grader.pipeline.processes import Processes
from grader.results import Result
from grader.support.engine import engine_version

LEASE_SECONDS = 300.0
"""A worker ends its part of a run when its coordinator has been silent for so long."""


class Lost(Exception):
    """This worker has no part in the run: it was restarted, or the lease ran out."""


class WorkerRun:
    """One Dask worker's part in one coordinator's run."""

    def __init__(self, worker: Any, run: str, bundle: bytes) -> None:
        self._worker, self._run = worker, run
        self._threads: int = worker.state.nthreads
        self._processes = Processes(self._threads)
        # Dask removes what a killed worker leaves in its folder.
        self._root = Path(tempfile.mkdtemp(prefix="grader-", dir=worker.local_directory))
        self.leaving = threading.Event()
        self.renew()
        threading.Thread(target=self._keep, name="lease", daemon=True).start()
        self.assignment, self.backend = unpack(bundle, self._root)

    def renew(self) -> None:
        self._expiry = time.monotonic() + LEASE_SECONDS

    def start(self, signatures: bytes | None) -> bytes:
        """Without signatures, work them out. Gives them, for the other workers."""
        folder = self.assignment.folder
        if signatures:
            (folder / SIGNATURES_FILE).write_bytes(signatures)
        # Dask starts its workers as daemons, to which multiprocessing allows no children. Ours
        # end with their parent whatever happens to it.
        multiprocessing.current_process().daemon = False
        setup = set_up(Assignment(folder, self.assignment.settings), self.backend)
        self.workers = Workers(self._processes, self._threads, setup)
        for warmed in wait(self.workers.warm_up()).done:
            warmed.result()
        return self.workers.signatures().result() if signatures is None else b""

    def _keep(self) -> None:
        while not self.leaving.wait(0.2) and time.monotonic() < self._expiry:
            if self._worker.status.name in ("closing", "closed"):
                break
        if _runs(self._worker).get(self._run) is self:
            del _runs(self._worker)[self._run]
        self._processes.shutdown(cancel_futures=True)
        shutil.rmtree(self._root, ignore_errors=True)


# Tasks


def version() -> str:
    return engine_version()


def check_in(run: str, bundle: bytes) -> bytes:
    """Build the image if need be. Gives this machine's Setup, for the coordinator to compare."""
    worker = get_worker()
    leave(run, worker)
    ours = _runs(worker)[run] = WorkerRun(worker, run, bundle)
    return msgspec.msgpack.encode(set_up(ours.assignment, ours.backend))


def start(run: str, signatures: bytes | None) -> bytes:
    return _run_on(run, get_worker()).start(signatures)


def grade(run: str, job: Job) -> Result:
    return _run_on(run, get_worker()).workers.submit(job).result()


# For `Client.run`, which does not wait for a free thread


def renew(run: str, dask_worker: Any) -> None:
    with suppress(Lost):
        _run_on(run, dask_worker).renew()


def leave(run: str, dask_worker: Any) -> None:
    if ours := _runs(dask_worker).pop(run, None):
        ours.leaving.set()


def _run_on(run: str, worker: Any) -> WorkerRun:
    if ours := _runs(worker).get(run):
        return ours
    raise Lost


def _runs(worker: Any) -> dict[str, WorkerRun]:
    runs: dict[str, WorkerRun] = vars(worker).setdefault("grader_runs", {})
    return runs
