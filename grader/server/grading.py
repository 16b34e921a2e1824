"""Feeds the gradebook's queue to the workers, and gets new workers when the engine comes back."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack

from grader.errors import GraderFault
from grader.gradebook import Attempt, Gradebook
from grader.pipeline.classroom import Classroom, failing_alone
from grader.pipeline.jobs import Job, Setup
from grader.pipeline.processes import describe_fault
from grader.pipeline.workers import Workers
from grader.results import Files, Result
from grader.server.background import Changes, Loop
from grader.server.logs import log

GetWorkers = Callable[[], AbstractContextManager[Workers]]

FIRST_RETRY, LAST_RETRY = 2.0, 60.0
"""Seconds before attempts that met a fault are tried again."""
FAULTS_IN_A_ROW = 3
"""So many hand-ins that fail in turn point to the engine, and not to themselves."""
_CHECKING = threading.Lock()
"""A course's labs go through their classes in turn, or together they would starve its pages."""


class Grading(Loop):
    def __init__(
        self,
        book: Gradebook,
        changes: Changes,
        get_workers: GetWorkers,
        model: Files,
        idle_seconds: float | None = None,
    ) -> None:
        """`model` is any hand-in that makes a worker load all that it will need.

        With `idle_seconds`, workers start only when work comes, and end that long after the last.
        """
        super().__init__("grading", changes)
        self.is_current = threading.Event()
        """Set once the results of checks that have changed since the last run are withdrawn."""
        self._model, self._idle_seconds = model, idle_seconds
        self._busy_at = -math.inf
        self._checked: Setup | None = None
        """That for which the stored results were last found to hold."""
        self._book, self._changes, self._get_workers = book, changes, get_workers
        self._open = ExitStack()
        self._classroom: Classroom | None = None
        self._running: dict[Future[Result], Attempt] = {}
        self._faults: list[str] = []
        """The causes of those in a row."""
        self._retry_at, self._retry_wait = 0.0, FIRST_RETRY

    def step(self) -> None:
        if self._classroom:
            # While the gradebook is locked or full, the workers stay and their results wait.
            self._collect(self._classroom)
        try:
            if len(self._faults) >= FAULTS_IN_A_ROW:
                raise GraderFault(self._faults[-1])
            if self._is_idle():
                self._classroom = None
                self._open.close()
                self._retry_faults()
                return
            classroom = self._classroom = self._classroom or self._start()
            self._hand_out(classroom)
        except Exception:
            self.finish()
            raise

    def finish(self) -> None:
        """Drop the workers at once. What they had goes back in the queue."""
        self._classroom, self._faults = None, []
        self._running.clear()
        self._open.__exit__(GraderFault, GraderFault("Grading was stopped."), None)
        self._book.free_claims()

    def _is_idle(self) -> bool:
        if self._idle_seconds is None or self._checked is None:
            return False
        if self._running or self._book.queue_length():
            self._busy_at = time.monotonic()
            return False
        return time.monotonic() > self._busy_at + self._idle_seconds

    def _start(self) -> Classroom:
        workers = self._open.enter_context(self._get_workers())
        stands_by = self._idle_seconds is None
        warming = workers.warm_up() if stands_by else []
        classroom = Classroom(self._book, workers)
        self._book.free_claims()
        # As `grade` does: a result made by other checks or another image no longer counts.
        if workers.setup != self._checked:
            with _CHECKING:
                graded = (a for a in self._book.current_attempts() if a.state == "graded")
                self._book.requeue([attempt for attempt in graded if not classroom.reuse(attempt)])
            self._checked = workers.setup
        self.is_current.set()
        for future in warming:
            future.result()
        # So that the first student waits no longer than the next.
        if stands_by and not self._book.queue_length():
            job = Job(self._model, self._book.secret, self._book.rubric.settings.judged_parts)
            workers.signatures().exception()
            wait([workers.submit(job) for _ in range(workers.count)])
        log("grading.ready", workers=workers.count)
        self._changes.notify()
        return classroom

    def _collect(self, classroom: Classroom) -> None:
        for future in [future for future in self._running if future.done()]:
            attempt = self._running[future]
            if error := future.exception():
                # Even a mistake in the assignment must not stop a server.
                self._fail(attempt, error)
                if not attempt.fault:
                    self._faults.append(describe_fault(error))
            else:
                with failing_alone(attempt, self._fail):
                    classroom.finish(attempt, future.result())
                    log("attempt.graded", attempt=attempt.id)
                self._faults.clear()
            del self._running[future]
            self._changes.notify()

    def _fail(self, attempt: Attempt, error: BaseException) -> None:
        assert self._classroom
        self._classroom.fail(attempt, error)
        log("attempt.failed", "error", attempt=attempt.id, cause=describe_fault(error))
        self._retry_at = time.monotonic() + self._retry_wait

    def _hand_out(self, classroom: Classroom) -> None:
        while len(self._running) <= classroom.workers.count and not self.stopping.is_set():
            attempt = self._book.claim() if self._book.queue_length() > len(self._running) else None
            if attempt is None:
                self._retry_faults()
                return
            job = None
            with failing_alone(attempt, self._fail):
                job = None if classroom.reuse(attempt) else classroom.job(attempt)
            if job is None:
                self._changes.notify()
            else:
                future = classroom.workers.submit(job)
                self._running[future] = attempt
                future.add_done_callback(lambda _: self.woken.set())

    def _retry_faults(self) -> None:
        """Only when nothing else waits, since a hand-in may meet its fault every time."""
        if self._running or time.monotonic() < self._retry_at:
            return
        if self._book.retry_failed():
            self._retry_wait = min(2 * self._retry_wait, LAST_RETRY)
            self.woken.set()
        else:
            self._retry_wait = FIRST_RETRY
