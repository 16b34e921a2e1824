"""Keeps one pytest session waiting, and hands it one submission after another."""

import os
import queue
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from grader.assignment import Assignment
from grader.errors import UserError
from grader.judge.checks import Check
from grader.judge.hand_in import CURRENT, HandIn
from grader.judge.plugin import JudgePlugin
from grader.judge.probes import Signature, ask
from grader.judge.suite import load_suite
from grader.judge.symptoms import question_of
from grader.results import Message

T = TypeVar("T")


class Judge:
    """pytest's loop does not return between submissions, so it lives in a thread of its own."""

    def __init__(self, assignment: Assignment) -> None:
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):  # meant for the user's own tests
            os.environ.pop(variable, None)
        self.suite = load_suite(assignment)
        self._plugin = JudgePlugin(assignment.folder, self.suite, self._serve)
        self._tasks: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._tasks = queue.SimpleQueue()
        self._ready: Future[UserError | None] = Future()
        self._thread = threading.Thread(target=self._main, name="judge", daemon=True)
        self._thread.start()
        if problem := self._ready.result():
            self.close()
            raise problem

    def run(self, hand_in: HandIn, parts: Collection[str], public_only: bool) -> Message | None:
        """Fill in `hand_in.outcomes`, and give the first quantity that went wrong."""
        self.run_checks(hand_in, self.suite.select(parts, public_only))
        return self._plugin.first_quantity

    def run_checks(self, hand_in: HandIn, checks: list[Check]) -> None:
        """Run these checks alone. `hand_in.outcomes` must hold those that they need."""
        self._call(hand_in, lambda: self._plugin.run(checks, hand_in))

    def probe(self, hand_in: HandIn, right: Signature | None, parts: Collection[str]) -> Signature:
        probes = [probe for probe in self.suite.probes if not probe.part or probe.part in parts]
        return self._call(hand_in, lambda: ask(probes, hand_in.session, right))

    def symptoms(self, hand_in: HandIn, checks: list[Check]) -> Signature:
        """Run these checks as probes. `hand_in.outcomes` must hold those that they need."""

        def each() -> Signature:
            answers = ((c.info.id, self._plugin.symptom_of(c, hand_in)) for c in checks)
            return {question_of(name): answer for name, answer in answers if answer}

        return self._call(hand_in, each)

    def close(self) -> None:
        self._tasks.put(None)
        self._thread.join(timeout=1)  # after Ctrl-C it may still be in a check

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, hand_in: HandIn, function: Callable[[], T]) -> T:
        def task() -> T:
            token = CURRENT.set(hand_in)
            try:
                return function()
            finally:
                CURRENT.reset(token)

        future: Future[T] = Future()
        self._tasks.put((task, future))
        return future.result()

    def _main(self) -> None:
        try:
            self._plugin.main()
        finally:
            if not self._ready.done():
                self._ready.set_result(
                    UserError("pytest could not collect the checks: see its message above.")
                )

    def _serve(self) -> None:
        self._ready.set_result(self._plugin.problems())
        while waiting := self._tasks.get():
            task, future = waiting
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
            del waiting, task, future  # an idle worker holds nobody's files
