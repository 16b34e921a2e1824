"""Work that goes on beside the requests: loops in threads, and a helper process."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from grader.errors import GraderFault
from grader.pipeline.processes import Processes, describe_fault
from grader.server.logs import log

T = TypeVar("T")

POLL_SECONDS = 1.0
"""How soon a loop sees what nobody notifies it of: the clock, and other commands' decisions."""
PAUSE_AFTER_FAULT = 3.0


class Changes:
    """Wakes every loop when the gradebook has changed."""

    def __init__(self) -> None:
        self._listeners: list[threading.Event] = []

    def listen(self) -> threading.Event:
        self._listeners.append(listener := threading.Event())
        return listener

    def notify(self) -> None:
        for listener in self._listeners:
            listener.set()


class Loop:
    """Repeats `step` in a thread, at each change and at intervals. No fault ends it."""

    rest = 0
    """After a step, it ignores changes for so many times the processor time that the step took."""
    patience: float | None = 20
    """How many seconds closing waits for the last steps. None waits until they end, or Ctrl-C."""

    def __init__(self, name: str, changes: Changes) -> None:
        self.name = name
        self.trouble = ""
        """Why the last step failed, for staff."""
        self.stopping = threading.Event()
        self.woken = changes.listen()
        self._ended = threading.Event()
        self._is_cut_short = False

    def step(self) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called once, after the last step."""

    def cut_short(self) -> None:
        """Called from another thread, when closing does not wait for a step that is under way."""

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._run, name=self.name, daemon=True).start()
        try:
            yield
        finally:
            self.stopping.set()
            self.woken.set()
            try:
                self._ended.wait(self.patience)
            finally:
                if not self._ended.is_set():
                    self._is_cut_short = True
                    log(f"{self.name}.cut-short", "warning")
                    self.cut_short()

    def _run(self) -> None:
        while not self.stopping.is_set():
            self.woken.clear()
            started = time.thread_time()
            if self._went_well(self.step):
                self.stopping.wait(min(POLL_SECONDS, self.rest * (time.thread_time() - started)))
                self.woken.wait(POLL_SECONDS)
            else:
                self.stopping.wait(PAUSE_AFTER_FAULT)
        self._went_well(self.finish)
        self._ended.set()

    def _went_well(self, action: Callable[[], None]) -> bool:
        earlier = self.trouble
        try:
            action()
        except Exception as error:
            self.trouble = describe_fault(error)
            # A step that was cut short finds the gradebook closed under it, which is no fault.
            if self.trouble != earlier and not self._is_cut_short:
                log(f"{self.name}.stalled", "error", cause=self.trouble)
            return False
        if earlier and not self.stopping.is_set():
            log(f"{self.name}.resumed")
        self.trouble = ""
        return True


class SideProcess:
    """Runs one call at a time outside the server, for what is slow or reads untrusted files."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._turn = threading.Lock()
        self._executor = Processes(1)

    def call(self, function: Callable[..., T], *args: Any) -> T:
        with self._turn:
            try:
                return self._executor.submit(function, *args).result(self.seconds)
            except TimeoutError:
                self.close()
                self._executor = Processes(1)
                raise GraderFault(f"It took more than {self.seconds:g} s.") from None

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
