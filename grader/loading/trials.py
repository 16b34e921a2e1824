"""Scores a student's own tests by the faults that they catch."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import msgspec

from grader.loading.file_runs import FileRun
from grader.loading.near_tests import unread_comparison
from grader.loading.own_tests import OwnTest, find_tests
from grader.loading.program import Program
from grader.loading.settling import LACKS, cause_of
from grader.results import Message, Record, msg
from grader.sandbox import Session, Stopped, StudentError

MAX_STOPPED = 3
"""After this many tests have hung or crashed, the others are not run."""
MAX_FILES = 4
"""Of those with a failing test, how many are tried again in order."""

Status = Literal[
    "passed",
    "unrelated",
    "computed-ahead",
    "unheard",
    "skipped",
    "cut-short",
    "unsteady",
    "says-failure",
    "unclear",
    "partly",
]
PASSING = ("passed", "unrelated", "computed-ahead")
FAILING = ("raised", "unsteady", "says-failure", "unclear", "partly")
FOR_SECOND_TRY = (*FAILING, "computed-ahead")
NEEDS_MORE, UNHEARD = "loading.test-needs-more", "loading.test-unheard"
REMARKS = {
    "unheard": UNHEARD,
    "unclear": UNHEARD,
    "skipped": "loading.test-skipped",
    "cut-short": "loading.test-cut-short",
    "unsteady": "loading.test-unsteady",
    "says-failure": "loading.test-says-failure",
    "partly": "loading.test-partly",
}


class FaultTrial(Record, frozen=True):
    tests: tuple[OwnTest, ...]
    caught: dict[str, OwnTest]
    """Fault → the first test that passes without it and fails with it."""
    remarks: tuple[Message, ...]
    """Why a test could not count."""
    passed: tuple[OwnTest, ...]
    """Of those that were run, the ones that pass on the code as it is."""
    failed: tuple[OwnTest, ...]
    """A test that was skipped, cut short or not understood has neither passed nor failed."""
    doubt: Message | None
    """A fault is not caught, and there may be a test that we could not run or understand."""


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
    the same seed. If a test fails on its own, its file is also run from top to bottom, in a new
    process for each fault.

    It stops once every fault is caught. With `run_all` it goes on, and the trial lists the tests
    that `passed` and `failed`. `find_tests` lists them without running them. Pass the trial's
    `doubt`, if it has one, to `review`.
    """
    tests = find_tests(program)
    caught: dict[str, OwnTest] = {}
    ends: list[_End] = []
    runner = _Runner(program, session, module)
    for test in tests:
        pending = [fault for fault in faults if fault not in caught]
        if not (pending or run_all) or sum(end.status == "stopped" for end in ends) == MAX_STOPPED:
            break
        end, found = runner.end_of(test, pending)
        ends.append(end)
        caught |= {fault: test for fault in pending if fault in found}
    paths = dict.fromkeys(end.test.path for end in ends if end.status in FOR_SECOND_TRY)
    for path in list(paths)[:MAX_FILES]:
        own = [end for end in ends if end.test.path == path and end.status != "stopped"]
        run = FileRun(program, session, module, [end.test for end in own])
        caught |= _second_try(run, own, [fault for fault in faults if fault not in caught])
    if tests:
        session.fresh()
    remarks, doubt = [end.remark for end in ends if end.remark], None
    if caught.keys() < set(faults):
        if place := unread_comparison(program, [end.test for end in ends if end.is_read]):
            remarks.append(msg(UNHEARD, test=place))
        doubt = next((each for each in remarks if each.id in (NEEDS_MORE, UNHEARD)), None)
    return FaultTrial(
        tuple(tests),
        caught,
        tuple(remarks),
        tuple(end.test for end in ends if end.status in PASSING),
        tuple(end.test for end in ends if end.status in (*FAILING, "stopped")),
        doubt,
    )


@dataclass
class _End:
    """How a test ended on the code as it is."""

    test: OwnTest
    status: Status | Literal["raised", "stopped"]
    remark: Message | None = None

    @property
    def is_read(self) -> bool:
        """Whether it has had its say on the graded code, or the student has kept it from that."""
        return self.status not in ("unrelated", "cut-short")


def _second_try(run: FileRun, ends: list[_End], faults: list[str]) -> dict[str, OwnTest]:
    """Amend the `ends` of the tests that pass in the file's order. Gives what the file catches."""
    again = [(end, cases) for end, cases in zip(ends, run.passes, strict=True) if any(cases)]
    if not any(end.status in FOR_SECOND_TRY for end, _ in again):
        return {}
    for end, cases in again:
        if end.status in FAILING and all(cases):
            end.status, end.remark = "passed", None
    return {fault: test for fault in faults if (test := run.catcher_of(fault))}


class _Runner:
    """Runs tests on the student's code, loaded anew.

    They start in the process that the checks used, since a new one costs more than most tests do.
    If one does not pass there, what the checks left may be the cause: a new process then decides.
    """

    def __init__(self, program: Program, session: Session, module: str) -> None:
        self._session, self._module = session, module
        self._may_share = not program.in_order  # a script that ran whole may have changed anything
        self._started = self._is_shared = False

    def end_of(self, test: OwnTest, faults: list[str]) -> tuple[_End, list[str]]:
        """How a test ends on its own, and which of the faults it catches."""
        try:
            status, found = self._run(test, faults)
        except StudentError as error:
            if not (error.raised.file or error.raised.type in LACKS):
                # None of the student's lines raised it: we did not call the test as they do.
                return _End(test, "raised", msg(UNHEARD, test=test.label)), []
            kind = NEEDS_MORE if error.raised.type in LACKS else "loading.test-fails"
            return _End(test, "raised", msg(kind, test=test.label, cause=cause_of(error))), []
        except Stopped as error:
            if error.message.id == "sandbox.input":  # at home, the student answers
                return _End(test, "stopped", msg(UNHEARD, test=test.label)), []
            remark = msg("loading.test-fails", test=test.label, cause=error.message)
            return _End(test, "stopped", remark), []
        if status in PASSING or (status == "cut-short" and found):
            return _End(test, status), found
        return _End(test, status, msg(REMARKS[status], test=test.label)), found

    def _run(self, test: OwnTest, faults: list[str]) -> tuple[Status, list[str]]:
        if not self._started:
            self._started, self._is_shared = True, self._may_share and self._session.reload()
            if not self._is_shared:
                self._session.fresh()
        if self._is_shared:
            with suppress(StudentError):
                status, caught = self._ask(test, faults)
                if status not in FAILING:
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
