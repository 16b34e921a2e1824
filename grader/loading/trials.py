"""Scores a student's own tests by the faults that they catch."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from grader.loading.own_tests import OwnTest, find_tests
from grader.loading.program import Program
from grader.loading.settling import cause_of
from grader.results import Message, Record, msg
from grader.sandbox import Session, Stopped, StudentError

MAX_STOPPED = 3
"""After this many tests have hung or crashed, the others are not run."""

Status = Literal["passed", "unrelated", "cut-short", "unsteady", "says-failure", "partly"]
PASSING = ("passed", "unrelated")


class FaultTrial(Record, frozen=True):
    tests: tuple[OwnTest, ...]
    caught: dict[str, OwnTest]
    """Fault → the first test that passes without it and fails with it."""
    remarks: tuple[Message, ...]
    """Why a test could not count."""
    passed: tuple[OwnTest, ...]
    """Of those that were run, the ones that pass on the code as it is."""
    failed: tuple[OwnTest, ...]
    """A test that was cut short has neither passed nor failed."""


def try_faults(
    program: Program, session: Session, module: str, faults: Sequence[str], run_all: bool = False
) -> FaultTrial:
    """Run the student's tests with each fault of the guest module `module`.

    The module's `start(fault)` switches one fault on, or none for `None`. It returns an object with
    `reached`, the set of faults that the run has met, and `cut_short`. In a check:

        trial = try_faults(hand_in.program, hand_in.session, "faults", ["off-by-one", "unsorted"])
        if "off-by-one" not in trial.caught:
            fail(msg("tests.off-by-one"))

    A test catches a fault if it passes without it, fails with it and passes again, each time from
    the same seed. It stops once every fault is caught. With `run_all` it goes on, and the trial
    lists the tests that `passed` and `failed`. `find_tests` lists them without running them.
    """
    tests = find_tests(program)
    caught: dict[str, OwnTest] = {}
    remarks: list[Message] = []
    passed: list[OwnTest] = []
    failed: list[OwnTest] = []
    stopped = 0
    runner = _Runner(program, session, module)
    for test in tests:
        pending = [fault for fault in faults if fault not in caught]
        if not (pending or run_all) or stopped == MAX_STOPPED:
            break
        try:
            status, found = runner.run(test, pending)
        except (StudentError, Stopped) as error:
            stopped += isinstance(error, Stopped)
            remarks.append(msg("loading.test-fails", test=test.label, cause=cause_of(error)))
            failed.append(test)
            continue
        caught |= {fault: test for fault in pending if fault in found}
        if status == "cut-short" and not found:
            remarks.append(msg("loading.test-cut-short", test=test.label))
        elif status == "says-failure":
            remarks.append(msg("loading.test-says-failure", test=test.label))
        elif status == "unsteady":
            remarks.append(msg("loading.test-unsteady", test=test.label))
        elif status == "partly":
            remarks.append(msg("loading.test-partly", test=test.label))
        if status != "cut-short":
            (passed if status in PASSING else failed).append(test)
    if tests:
        session.fresh()
    return FaultTrial(tuple(tests), caught, tuple(remarks), tuple(passed), tuple(failed))


class _Runner:
    """Runs tests on the student's code, loaded anew.

    They start in the process that the checks used, since a new one costs more than most tests do.
    If one does not pass there, what the checks left may be the cause: a new process then decides.
    """

    def __init__(self, program: Program, session: Session, module: str) -> None:
        self._session, self._module = session, module
        self._may_share = not program.in_order  # a script that ran whole may have changed anything
        self._started = self._is_shared = False

    def run(self, test: OwnTest, faults: list[str]) -> tuple[Status, list[str]]:
        """The test's status, and the faults that it catches. Raises what a failing test raised."""
        if not self._started:
            self._started, self._is_shared = True, self._may_share and self._session.reload()
            if not self._is_shared:
                self._session.fresh()
        if self._is_shared:
            with suppress(StudentError):
                status, caught = self._ask(test, faults)
                if status in (*PASSING, "cut-short"):
                    return status, caught
            self._is_shared = False
            self._session.fresh()
        return self._ask(test, faults)

    def _ask(self, test: OwnTest, faults: list[str]) -> tuple[Status, list[str]]:
        run = self._session.student["__loading__.tests.run"]
        self._session.forgive(run)  # one test's endless loop must not shorten the next one's time
        answer = run(msgspec.to_builtins(test), self._module, faults)
        try:
            return msgspec.convert(answer, tuple[Status, list[str]])
        except msgspec.ValidationError:
            return "unsteady", []
