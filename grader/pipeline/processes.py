"""The local Executor: one process for each worker.

Unlike ProcessPoolExecutor's, a worker that dies or hangs fails only the job that it had, and
workers end with the process that started them.
"""

import atexit
import os
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

from grader.errors import GraderFault, UserError
from grader.messages import msg
from grader.pipeline.launching import launch

P = ParamSpec("P")
T = TypeVar("T")

LONGEST_JOB = 3600.0
"""Seconds. The sandbox and the readers have limits of their own; this is for a fault in those."""
CLOSING_SECONDS = 10.0
"""How long a worker has to remove its sandbox before it is killed."""


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _Worker:
    def __init__(self, modules: Sequence[str]) -> None:
        self._modules = modules
        self._process: BaseProcess | None = None
        self._stopped = False
        self._starting = threading.Lock()

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        with self._starting:
            if self._stopped:
                raise GraderFault(msg("grading.stopped"))
            if self._process is None or not self._process.is_alive():
                self._process = self._start()
        try:
            self._pipe.send((function, args, kwargs))
            if not self._pipe.poll(LONGEST_JOB):
                raise TimeoutError
            error, result = self._pipe.recv()
        except (OSError, EOFError):
            with self._starting:
                self._lifeline.close()
            self.join()
            raise GraderFault(msg("grading.worker-ended")) from None
        if error:
            raise error
        return result

    def _start(self) -> BaseProcess:
        self._pipe, their_pipe = Pipe()
        their_lifeline, self._lifeline = Pipe(duplex=False)
        with their_pipe, their_lifeline:
            return launch(self._modules, _live, their_pipe, their_lifeline)

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            if self._process:
                self._lifeline.close()

    def join(self) -> None:
        if process := self._process:
            process.join(CLOSING_SECONDS)
            process.kill()
            process.join()


class Processes(ThreadPoolExecutor):
    """Each thread hands its job to a process. Processes start when they are first needed."""

    def __init__(self, workers: int, modules: Sequence[str] = ()) -> None:
        super().__init__(workers, "worker")
        self._all = [_Worker(modules) for _ in range(workers)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        def run() -> T:
            worker = self._idle.get()
            try:
                result: T = worker.call(fn, *args, **kwargs)
                return result
            finally:
                self._idle.put(worker)

        return super().submit(run)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, jobs under way are cut short too."""
        super().shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        for worker in self._all:
            worker.stop()
        for worker in self._all if wait else ():
            worker.join()

    def __exit__(self, kind: object, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def _live(pipe: Connection, lifeline: Connection) -> None:
    """Work until the coordinator lets go of the lifeline or dies, even in the middle of a job."""
    threading.Thread(target=_serve, args=(pipe,), name="jobs", daemon=True).start()
    with suppress(EOFError, OSError):
        lifeline.recv()
    atexit._run_exitfuncs()  # now: multiprocessing would first wait for other threads


def _serve(pipe: Connection) -> None:
    # However this thread ends, the closed pipe tells the coordinator.
    with pipe, suppress(EOFError, OSError):
        while True:
            function, args, kwargs = pipe.recv()
            reply: tuple[Exception | None, Any]
            try:
                reply = None, function(*args, **kwargs)
            except (UserError, GraderFault) as error:
                reply = error, None
            except Exception as error:
                reply = GraderFault(describe_fault(error)), None
            pipe.send(reply)
            del args, kwargs, reply


def describe_fault(error: BaseException) -> str:
    """One line for staff, with the place if it is a bug of ours."""
    if isinstance(error, UserError | GraderFault) or error.__traceback__ is None:
        return str(error) or type(error).__name__
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
