"""Grades one submission: unpack, find the code, run the checks, diagnose."""

import hmac
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.assignment.names.results import with_course_names
from grader.errors import GraderFault
from grader.intake import unpack
from grader.judge.diagnosis import Signatures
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
from grader.pipeline.catalogue import reference_code
from grader.pipeline.jobs import UNREAD, Job
from grader.pipeline.rivals import Paths, doubt_on_rivals
from grader.results import (
    Files,
    Findings,
    Message,
    Outcome,
    Repair,
    Result,
    digest_of,
    digest_of_each,
    msg,
)
from grader.sandbox import Environment, Sandbox

if TYPE_CHECKING:
    from grader.repair import Repairer


class Judged(NamedTuple):
    """One run of the checks on a program."""

    hand_in: HandIn
    findings: Findings
    quantity: Message | None
    """The first one that went wrong."""


def _merit_once_mended(result: Result) -> tuple[float, int]:
    """More credit is better, then fewer slips."""
    credits = {outcome.check: outcome.credit for outcome in result.outcomes}
    if result.repair is None:
        return sum(credits.values()), 0
    return sum((credits | dict(result.repair.credits)).values()), -len(result.repair.slips)


class Grader:
    """A judge and a warm sandbox, which grade one submission after another."""

    def __init__(self, assignment: Assignment, environment: Environment) -> None:
        self.assignment = assignment
        with ExitStack() as stack:
            self.sandbox = stack.enter_context(Sandbox(environment))
            from grader.judge.runner import Judge  # pytest is imported while the sandbox starts
            from grader.pipeline.naming import MistakeNamer

            self.judge = stack.enter_context(Judge(assignment))
            self.namer = MistakeNamer(assignment, self.sandbox, self.judge)
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def grade(self, job: Job) -> Result:
        # A student's huge or empty arrays make the checks' arithmetic warn on the user's terminal.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            result = self._grade(job)
        names = self.assignment.course_names
        return with_course_names(result, names, self.assignment.messages) if names else result

    def _grade(self, job: Job) -> Result:
        if UNREAD in job.upload:
            raise GraderFault(job.upload[UNREAD].decode())
        files, findings = unpack(job.upload)
        seed = int.from_bytes(hmac.digest(job.secret, digest_of(files).encode(), "sha256")[:4])
        first, *others = self._best_tries(files, job, seed)
        results = [self._explained(first, files, findings, job, seed)]
        if results[0].repair and results[0].repair.slips:
            # A slip may have hidden what an experiment costs.
            results += [self._explained(each, files, findings, job, seed) for each in others]
        return max(results, key=_merit_once_mended)

    def _explained(
        self, judged: Judged, files: Files, findings: Findings, job: Job, seed: int
    ) -> Result:
        """The result of a run, with its diagnosis and its slips."""
        findings += self._on_rivals(files, job, seed, judged)
        result = self._result(judged, findings, job.parts)
        result = self.namer.explain(result, judged.hand_in.program, job.public_only)
        return self._repaired(files, job, seed, judged, result, findings)

    def _repaired(
        self, files: Files, job: Job, seed: int, judged: Judged, result: Result, findings: Findings
    ) -> Result:
        """The result with its slips. `findings` are those that no repair can change."""
        program = judged.hand_in.program
        may_repair = job.repair and self.assignment.settings.code.repair and not job.public_only
        if not (may_repair and self._lost_in_code(judged)):
            return result
        from grader.repair import Regrading  # the student kit does without it

        def load(texts: Mapping[str, str]) -> Program:
            return find_program(
                files, self.assignment, job.choice, texts, program.in_order, program.without
            )

        def judge(mended: Program, parts: Collection[str]) -> Result:
            again = self._judged(files, mended, job, seed, parts, judged.hand_in)
            return self._result(again, findings, parts)

        return self.repairer.repair(result, program, Regrading(load, judge, self.namer.explain))

    @property
    def signatures(self) -> Signatures:
        return self.namer.signatures

    @cached_property
    def repairer(self) -> "Repairer":
        from grader.repair import Repairer

        return Repairer(self.assignment, reference_code(self.assignment), self.sandbox, self.judge)

    def _result(self, judged: Judged, unpacked: Findings, parts: Collection[str]) -> Result:
        hand_in, findings = judged.hand_in, unpacked + judged.findings
        extracts = {"code": dict(hand_in.program.sources)}
        if hand_in.documents_were_read:
            findings += hand_in.documents.findings
            extracts["prose"] = dict(hand_in.documents.prose)
            extracts["openings"] = hand_in.documents.openings
        return Result(
            parts=tuple(part for part in self.assignment.settings.parts if part in parts),
            outcomes=tuple(hand_in.outcomes.values()),
            findings=findings,
            first_fault=judged.quantity and msg("judge.first-fault", what=judged.quantity),
            files=tuple(hand_in.files),
            graded_files=tuple(hand_in.program.graded_files),
            versions=self.sandbox.environment.versions,
            extracts=extracts,
            digests=digest_of_each(hand_in.files),
        )

    def _best_tries(self, files: Files, job: Job, seed: int) -> list[Judged]:
        """Judge the code. If it loses points, leave out what may be an experiment, and compare.

        Gives the runs that earn most. The code as it stands is first, if it is among them.
        """
        tries = [whole := self._better_try(files, job, seed)]
        for without in likely_experiments(whole.hand_in.program.patches):
            if self._lost_in_code(tries[-1]):
                tries.append(self._better_try(files, job, seed, without, whole.hand_in))
        points = [self._points(each, job.parts) for each in tries]
        return [each for each, earned in zip(tries, points, strict=True) if earned == max(points)]

    def _better_try(
        self,
        files: Files,
        job: Job,
        seed: int,
        without: Sequence[Patch] = (),
        earlier: HandIn | None = None,
    ) -> Judged:
        """Judge the code. If it loses points, run its files as the student would, and compare."""
        program = find_program(files, self.assignment, job.choice, without=without)
        first = self._judged(files, program, job, seed, job.parts, earlier)
        lost = self._lost_in_code(first)
        overran = any(map(has_overrun, lost))
        if not lost or overran or not may_skip(program.modules, program.graded_files):
            return first

        def in_order(parts: Collection[str]) -> Judged:
            program = find_program(
                files, self.assignment, job.choice, in_order=True, without=without
            )
            return self._judged(files, program, job, seed, parts, first.hand_in)

        # Most often the loss is the student's own, which the parts that lost points will show.
        parts = {self.judge.suite.checks[outcome.check].info.part for outcome in lost}
        second = in_order(parts)
        if self._points(second, parts) <= self._points(first, parts):
            return first
        second = second if parts >= job.parts else in_order(job.parts)
        if self._points(second, job.parts) <= self._points(first, job.parts):
            return first
        return second._replace(findings=second.findings + Findings((msg("loading.in-order"),)))

    def _on_rivals(self, files: Files, job: Job, seed: int, judged: Judged) -> Findings:
        """Ask staff, unless they have chosen, if a copy that was set aside does better."""
        rivals, graded = judged.hand_in.program.rivals, judged.hand_in.outcomes.values()
        if not rivals or job.public_only or job.choice.files or not self._lost_in_code(judged):
            return Findings()

        def judge_with(
            paths: Paths, parts: frozenset[str]
        ) -> tuple[Collection[Outcome], Repair | None]:
            other = replace(job, choice=replace(job.choice, files=paths), parts=parts)
            tried = self._better_try(files, other, seed)
            result = self._result(tried, Findings(), parts)
            if any(outcome.raised for outcome in result.outcomes):
                result = self._repaired(files, other, seed, tried, result, Findings())
            return result.outcomes, result.repair

        checks = self.judge.suite.checks
        return doubt_on_rivals(rivals, graded, judge_with, checks, self.assignment.settings)

    def _judged(
        self,
        files: Files,
        program: Program,
        job: Job,
        seed: int,
        parts: Collection[str],
        earlier: HandIn | None = None,
    ) -> Judged:
        """Load a program in a session of its own, and run the checks of these parts.

        The documents of an `earlier` run are not read again.
        """
        with self.sandbox.session(program.payload, program.files, seed) as session:
            findings = program.findings + settle(program, session)
            guides = {} if job.public_only else self._guides
            handouts = {**self.assignment.given, **guides, **job.handouts}
            hand_in = HandIn(files, program, session, seed, handouts, job.public_only)
            if earlier and earlier.documents_were_read:
                hand_in.documents = earlier.documents
            quantity = self.judge.run(hand_in, parts, job.public_only)
        findings += doubts(program, hand_in.outcomes.values())
        return Judged(hand_in, findings + Findings(reviews=tuple(hand_in.reviews)), quantity)

    @cached_property
    def _guides(self) -> Files:
        """The kit's. They are handouts too: a student may write in one, and hand it in."""
        from grader.feedback.guide import guides  # the student kit does without it

        texts = guides(self.assignment, self.assignment.starter)
        return {name: text.encode() for name, text in texts.items()}

    def _lost_in_code(self, judged: Judged) -> list[Outcome]:
        """The outcomes that cost points, of the checks that call the student's code."""
        outcomes, checks = judged.hand_in.outcomes.values(), self.judge.suite.checks
        lost = (o for o in outcomes if o.credit < 1 and checks[o.check].info.points)
        return [outcome for outcome in lost if checks[outcome.check].calls_code]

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
