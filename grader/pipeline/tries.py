"""Runs the checks on one hand-in. If it loses points, its code is loaded in other ways too.

The cause of a loss may be how we loaded the code, and a student must not pay for that.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from grader.assignment import Assignment
from grader.judge.hand_in import HandIn
from grader.judge.verdicts import has_overrun
from grader.loading import (
    Patch,
    Program,
    doubts,
    find_program,
    likely_experiments,
    may_skip,
    settle,
)
from grader.pipeline.jobs import Job
from grader.results import Files, Findings, Message, Outcome, msg
from grader.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.judge.runner import Judge


class Judged(NamedTuple):
    """One run of the checks on a program."""

    hand_in: HandIn
    findings: Findings
    quantity: Message | None
    """The first one that went wrong."""


@dataclass(frozen=True)
class Tries:
    assignment: Assignment
    sandbox: Sandbox
    judge: "Judge"
    job: Job
    files: Files
    """The job's upload, unpacked."""
    handouts: Files
    seed: int

    def best(self) -> list[Judged]:
        """Judge the code. If it loses points, leave out what may be an experiment, and compare.

        Gives the runs that earn most. The code as it stands is first, if it is among them.
        """
        tries = [whole := self.better()]
        for without in likely_experiments(whole.hand_in.program.patches):
            if self.lost_in_code(tries[-1]):
                tries.append(self.better(without, whole.hand_in))
        points = [self._points(each, self.job.parts) for each in tries]
        return [each for each, earned in zip(tries, points, strict=True) if earned == max(points)]

    def better(self, without: Sequence[Patch] = (), earlier: HandIn | None = None) -> Judged:
        """Judge the code. If it loses points, run its files as the student would, and compare."""
        all_parts = self.job.parts
        first = self.run(program := self._program(without), all_parts, earlier)
        lost = self.lost_in_code(first)
        overran = any(map(has_overrun, lost))
        if not lost or overran or not may_skip(program.modules, program.graded_files):
            return first

        def in_order(parts: Collection[str]) -> Judged:
            return self.run(self._program(without, in_order=True), parts, first.hand_in)

        # Most often the loss is the student's own, which the parts that lost points will show.
        parts = {self.judge.suite.checks[outcome.check].info.part for outcome in lost}
        second = in_order(parts)
        if self._points(second, parts) <= self._points(first, parts):
            return first
        second = second if parts >= all_parts else in_order(all_parts)
        if self._points(second, all_parts) <= self._points(first, all_parts):
            return first
        return second._replace(findings=second.findings + Findings((msg("loading.in-order"),)))

    def run(self, program: Program, parts: Collection[str], earlier: HandIn | None) -> Judged:
        """Load a program in a session of its own, and run the checks of these parts.

        The documents of an `earlier` run are not read again.
        """
        public_only = self.job.public_only
        with self.sandbox.session(program.payload, program.files, self.seed) as session:
            findings = program.findings + settle(program, session)
            hand_in = HandIn(self.files, program, session, self.seed, self.handouts, public_only)
            if earlier and earlier.documents_were_read:
                hand_in.documents = earlier.documents
            quantity = self.judge.run(hand_in, parts, public_only)
        findings += doubts(program, hand_in.outcomes.values())
        return Judged(hand_in, findings + Findings(reviews=tuple(hand_in.reviews)), quantity)

    def lost_in_code(self, judged: Judged) -> list[Outcome]:
        """The outcomes that cost points, of the checks that call the student's code."""
        outcomes, checks = judged.hand_in.outcomes.values(), self.judge.suite.checks
        lost = (o for o in outcomes if o.credit < 1 and checks[o.check].info.points)
        return [outcome for outcome in lost if checks[outcome.check].calls_code]

    def _program(self, without: Sequence[Patch], in_order: bool = False) -> Program:
        return find_program(self.files, self.assignment, self.job.choice, None, in_order, without)

    def _points(self, judged: Judged, parts: Collection[str]) -> float:
        """What the checks give in these parts, out of the assignment's points."""
        checks, total = self.judge.suite.checks, 0.0
        for part in sorted(parts):
            outcomes = [
                o for o in judged.hand_in.outcomes.values() if checks[o.check].info.part == part
            ]
            if most := sum(checks[o.check].info.points for o in outcomes):
                earned = sum(o.credit * checks[o.check].info.points for o in outcomes)
                total += self.assignment.settings.parts[part].points * earned / most
        return total
