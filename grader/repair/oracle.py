"""Asks the assignment's own checks about a candidate, and counts the work that this takes.

The checks run here, outside the sandbox, always on the same inputs. Of a candidate's run, only
whether each check passed is ever kept.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from grader.errors import GraderFault
from grader.judge.checks import Check
from grader.judge.hand_in import HandIn
from grader.judge.runner import Judge
from grader.loading import Program, settle
from grader.repair.code import Line
from grader.repair.edits import Texts
from grader.results import Outcome
from grader.sandbox import Sandbox, Stopped, StudentError

T = TypeVar("T")
Swaps = Sequence[Sequence[Any]]

SEED = 0
# Work is counted in calls and lines of the sandbox, about a microsecond each. These are the rest.
TO_LOAD, TO_COMPILE, TO_ASK, TO_STOP = 25_000, 200, 300, 1_000_000
MOST_LINES, MOST_LINES_IF_SLOW, MOST_LINES_IF_LOOPING = 60_000, 500_000, 8_000
"""In one call: of a check, of one that has its own `cpu`, and once a call has passed its limit."""
ORDER_CPU = 10
"""Seconds for a batch, whatever the assignment allows one call. It needs about a twentieth."""
ENDLESS = "TooManyLines"
LIMITS = ("sandbox.cpu", "sandbox.waited", "sandbox.memory", "sandbox.budget")


class SandboxLost(Exception):
    """A candidate has ended the student's process, or garbled its answers."""


@dataclass
class Verdicts:
    """The checks' verdict on one version of the code."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    lines: dict[str, frozenset[Line]] = field(default_factory=dict)
    """Those that each check ran."""
    work: dict[str, int] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)
    """The checks that raised a doubt."""

    def passes(self, check: str) -> bool:
        return self.outcomes[check].status == "passed"


class Oracle:
    """Keeps one version of the code loaded, in which functions can be exchanged."""

    def __init__(
        self,
        sandbox: Sandbox,
        judge: Judge,
        load: Callable[[Texts], Program],
        checks: Sequence[Check],
        known: Mapping[str, Outcome],
    ) -> None:
        """`known` has an outcome for each check that `checks` may need."""
        self.checks = {check.info.id: check for check in checks}
        self.work = 0
        self.adapts = True
        """Whether the assignment's adapter may take the code for another interface."""
        self._sandbox, self._judge, self._load, self._known = sandbox, judge, load, known
        self._stack = ExitStack()
        self._hand_in: HandIn
        self._texts: Texts | None = None
        self._loops: set[bool] = set()
        """Holds True once a slow check has met an endless loop, and False for a quick one."""

    def close(self) -> None:
        self._texts = None
        self._stack.close()

    def holds(self, texts: Texts) -> bool:
        return texts == self._texts

    def open(self, texts: Texts) -> None:
        """Load this version, unless it is the one that is loaded."""
        if self.holds(texts):
            return
        self.close()
        program = self._load(texts)
        self.work += TO_LOAD + sum(len(word) for text in texts.values() for word in text.split())
        session = self._stack.enter_context(
            self._sandbox.session(program.payload, program.files, SEED)
        )
        self._hand_in, self._loops = HandIn({}, program, session, SEED), set()
        self._order(bool, "begin", (), MOST_LINES)
        if self.adapts:
            session.next_check()  # these are calls of the student's code, with the usual limit
            settle(program, session)
        self._report()
        self._texts = texts

    def survey(
        self, swaps: Swaps = (), gives_up: Callable[[Verdicts], bool] | None = None
    ) -> Verdicts | None:
        """Run every check. None if `gives_up` says so after one of them."""
        survey, shared = Verdicts(), frozenset[Line]()
        outcomes, memory = dict(self._known), dict[Any, Any]()
        for name, check in self.checks.items():
            before = self.work
            # Slow checks share their runs. The others do not, to show what lines each one needs.
            self._run(check, swaps, outcomes, memory if check.cpu else {}, survey.doubtful)
            lines = self._report()
            if check.cpu and not outcomes[name].waits_for:
                lines = shared = shared | lines
            survey.lines[name], survey.work[name] = lines, self.work - before
            survey.outcomes = {each: outcomes[each] for each in survey.lines}
            if gives_up and gives_up(survey):
                return None
        return survey

    def outcome(self, name: str, swaps: Swaps, survey: Verdicts) -> tuple[Outcome, int]:
        """Of one check, where the others are as in the survey; and the requests that it made."""
        outcomes = {**self._known, **survey.outcomes}
        requests = self._run(self.checks[name], swaps, outcomes, {})
        if self.checks[name].cpu:
            self._report()
        return outcomes[name], requests

    def record(self, name: str, survey: Verdicts) -> tuple[str, int]:
        """Prepare to screen on this check. Gives its digest and requests, with no edit."""
        outcomes = {**self._known, **survey.outcomes}
        requests = self._run(self.checks[name], (), outcomes, {})
        return self._order(str, "record"), requests

    def screen(self, name: str, candidates: Sequence[Swaps], survey: Verdicts) -> list[str]:
        """The digest of each candidate's answers to the recorded check, or of the first few."""
        message = survey.outcomes[name].message
        may_raise = message is not None and message.id == "judge.not-raised"
        # The code as it is may have stopped long before the end.
        most = 2 * survey.work[name] + (MOST_LINES if self.checks[name].cpu else 2000)
        most = min(most, self._most_lines(self.checks[name]))
        work, digests = self._order(tuple[int, list[str]], "screen", candidates, most, may_raise)
        if not 0 < len(digests) <= len(candidates):
            raise self._lost()
        self.work += max(work, 0) + TO_COMPILE * len(digests)
        return digests

    def values(self, name: str, survey: Verdicts, *statement: object) -> dict[str, Any]:
        """What a statement reads and gives during a check. See `CandidateRunner.watch`."""
        self._order(object, "watch", *statement)
        self.outcome(name, (), survey)
        return self._order(dict[str, Any], "watched")

    def _most_lines(self, check: Check) -> int:
        if bool(check.cpu) in self._loops or False in self._loops:
            return MOST_LINES_IF_LOOPING * (8 if check.cpu else 1)
        return MOST_LINES_IF_SLOW if check.cpu else MOST_LINES

    def _run(
        self,
        check: Check,
        swaps: Swaps,
        outcomes: dict[str, Outcome],
        memory: Any,
        doubtful: set[str] | None = None,
    ) -> int:
        name, session = check.info.id, self._hand_in.session
        if not self._order(bool, "begin", swaps, self._most_lines(check)):
            outcomes[name] = Outcome(name, "failed")
            return 0
        before = session.round_trips
        hand_in = HandIn({}, self._hand_in.program, session, SEED, outcomes=outcomes)
        hand_in.remembered = memory
        try:
            self._judge.run_checks(hand_in, [check])
        except GraderFault:  # the check broke on it; a fault of the sandbox comes again at the end
            outcomes[name] = Outcome(name, "failed")
        if hand_in.reviews and doubtful is not None:
            doubtful.add(name)
        requests, outcome = session.round_trips - before, outcomes[name]
        self.work += TO_ASK * requests + TO_COMPILE * len(swaps)
        if outcome.raised and outcome.raised.type == ENDLESS:
            self.work += 3 * self._most_lines(check)
            self._loops |= set() if swaps else {bool(check.cpu)}
        if passed_a_limit(outcome):
            self.work += TO_STOP
        return requests

    def _report(self) -> frozenset[Line]:
        work, lines = self._order(tuple[int, list[tuple[str, int]]], "report")
        self.work += max(work, 0)
        return frozenset(lines)

    def _order(self, kind: type[T], *order: object) -> T:
        session = self._hand_in.session
        session.next_check(ORDER_CPU)
        self.work += TO_ASK
        try:
            return msgspec.convert(session.request("repair", "candidates", None, *order), kind)
        except (StudentError, Stopped, msgspec.ValidationError):
            raise self._lost() from None

    def _lost(self) -> SandboxLost:
        self.work += TO_STOP
        self.close()
        return SandboxLost()


def passed_a_limit(outcome: Outcome) -> bool:
    """Whether the sandbox had to stop a check, which no count of lines had ended."""
    return outcome.message is not None and outcome.message.id in LIMITS


def is_of_our_calling(outcome: Outcome) -> bool:
    """Whether a check failed for want of a name, outside any line of the student's."""
    raised = outcome.raised
    return raised is not None and not raised.file and raised.type in ("AttributeError", "NameError")
