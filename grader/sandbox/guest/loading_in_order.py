"""A student's file run from top to bottom, as Python or Jupyter would run it.

A statement that fails is passed over, as a cell is. One that runs for long is interrupted, as the
student would interrupt it. Length is a count of lines and calls, so that load never changes it.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .loading_modules import ABSENT, LazyModule, compile_at

STEPS_IN_STATEMENT = 50_000
STEPS_IN_ALL = 250_000
STEPS_AFTERWARDS = 2_000
"""For each statement, once the hand-in has used up `STEPS_IN_ALL`."""


class Interrupted(BaseException):
    """Ends a statement that has run for too long."""


class StepCounter:
    """Counts the student's lines, and all calls, that top-level statements run."""

    def __init__(self, own_files: Collection[str]) -> None:
        self._own_files = own_files
        self._steps = 0
        self._limit = 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Interrupt the block if it runs for long. It may be inside another, which imports it."""
        tracer, left = sys.gettrace(), self._limit - self._steps
        allowed = STEPS_IN_STATEMENT if self._steps < STEPS_IN_ALL else STEPS_AFTERWARDS
        self._limit = self._steps + allowed
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            self._limit = self._steps + left
            sys.settrace(tracer)

    def _on_call(self, frame: FrameType, *_: object) -> Any:
        file = frame.f_code.co_filename
        if file in self._own_files:
            return self._on_line
        if (
            file.startswith("<frozen importlib")
            or frame.f_globals.get("__package__") == __package__
        ):
            if frame.f_code.co_name == "_find_and_load":
                # What an import costs depends on what the sandbox has loaded before.
                sys.settrace(_uncounted)
                return self._until_imported
            return None
        self._count()
        return None

    def _until_imported(self, _: FrameType, event: str, __: object) -> Any:
        if event == "return":
            sys.settrace(self._on_call)
        return self._until_imported

    def _on_line(self, *_: object) -> Any:
        self._count()
        return self._on_line

    def _count(self) -> None:
        self._steps += 1
        if self._steps > self._limit:
            raise Interrupted


def _uncounted(*_: object) -> None:
    """Keeps tracing on, for the frame that waits for an import to end."""


class EagerModule(LazyModule):
    """Runs its statements all at once. An import that is left out runs when its name is read."""

    def run_all(self, left_out: Collection[int], counter: StepCounter) -> None:
        """Run each statement but those at the places `left_out`."""
        for index, statement in enumerate(self.statements):
            if index in left_out:
                continue
            try:
                with counter.counting():
                    exec(compile_at(statement.text, statement.file, statement.line), self.globals)
            except MemoryError:
                raise
            except BaseException as error:  # pytest's failures and `exit()` are no `Exception`
                self._errors[index] = error

    def value(self, name: str, at_end: bool = False) -> Any:
        """What `name` holds now."""
        if name in self.globals:
            return self.globals[name]
        for index in reversed(self.writers.get(name, ())):
            statement = self.statements[index]
            if index in self._errors and isinstance(self._errors[index], Exception):
                raise self._errors[index]
            if statement.kind == "import" and index not in self.running:
                self.running.append(index)
                try:
                    exec(compile_at(statement.text, statement.file, statement.line), self.globals)
                finally:
                    self.running.pop()
                return self.globals.get(name, ABSENT)
        return ABSENT
