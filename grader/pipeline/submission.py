"""Grades one submission: unpack, try the code, diagnose, repair."""

import dataclasses
import hmac
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.assignment.names.results import with_course_names
from grader.errors import GraderFault
from grader.intake import unpack
from grader.judge.diagnosis import Signatures
from grader.loading import Program, find_program
from grader.pipeline.catalogue import reference_code
from grader.pipeline.jobs import UNREAD, Job
from grader.pipeline.rivals import Paths, doubt_on_rivals
from grader.pipeline.tries import Judged, Tries
from grader.results import (
    Files,
    Findings,
    Outcome,
    Repair,
    Result,
    Review,
    digest_of,
    digest_of_each,
    msg,
)
from grader.sandbox import Environment, Sandbox

if TYPE_CHECKING:
    from grader.repair import Repairer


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
        guides = {} if job.public_only else self._guides
        handouts = {**self.assignment.given, **guides, **job.handouts}
        tries = Tries(self.assignment, self.sandbox, self.judge, job, files, handouts, seed)
        first, *others = tries.best()
        results = [self._explained(tries, first, findings)]
        if results[0].repair and results[0].repair.slips:
            # A slip may have hidden what an experiment costs.
            results += [self._explained(tries, each, findings) for each in others]
        return max(results, key=_merit_once_mended)

    def _explained(self, tries: Tries, judged: Judged, findings: Findings) -> Result:
        """The result of a run, with its diagnosis and its slips."""
        findings += self._on_rivals(tries, judged)
        result = self._result(judged, findings, tries.job.parts)
        result = self.namer.explain(result, judged.hand_in.program, tries.job.public_only)
        result = self._repaired(tries, judged, result, findings)
        return _doubted_unless_explained(result, judged.hand_in.unless_explained)

    def _repaired(self, tries: Tries, judged: Judged, result: Result, findings: Findings) -> Result:
        """The result with its slips. `findings` are those that no repair can change."""
        job, program = tries.job, judged.hand_in.program
        may_repair = job.repair and self.assignment.settings.code.repair and not job.public_only
        if not (may_repair and tries.lost_in_code(judged)):
            return result
        from grader.repair import Regrading  # the student kit does without it

        def load(texts: Mapping[str, str]) -> Program:
            return find_program(
                tries.files, self.assignment, job.choice, texts, program.in_order, program.without
            )

        def judge(mended: Program, parts: Collection[str]) -> Result:
            return self._result(tries.run(mended, parts, judged.hand_in), findings, parts)

        return self.repairer.repair(result, program, Regrading(load, judge, self.namer.explain))

    def _on_rivals(self, tries: Tries, judged: Judged) -> Findings:
        """Ask staff, unless they have chosen, if a copy that was set aside does better."""
        job, rivals = tries.job, judged.hand_in.program.rivals
        if not rivals or job.public_only or job.choice.files or not tries.lost_in_code(judged):
            return Findings()

        def judge_with(
            paths: Paths, parts: frozenset[str]
        ) -> tuple[Collection[Outcome], Repair | None]:
            chosen = replace(job, choice=replace(job.choice, files=paths), parts=parts)
            other = dataclasses.replace(tries, job=chosen)
            result = self._result(tried := other.better(), Findings(), parts)
            if any(outcome.raised for outcome in result.outcomes):
                result = self._repaired(other, tried, result, Findings())
            return result.outcomes, result.repair

        graded, checks = judged.hand_in.outcomes.values(), self.judge.suite.checks
        return doubt_on_rivals(rivals, graded, judge_with, checks, self.assignment.settings)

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

    @cached_property
    def _guides(self) -> Files:
        """The kit's. They are handouts too: a student may write in one, and hand it in."""
        from grader.feedback.guide import guides  # the student kit does without it

        texts = guides(self.assignment, self.assignment.starter)
        return {name: text.encode() for name, text in texts.items()}


def _doubted_unless_explained(result: Result, doubts: Sequence[Review]) -> Result:
    """Add the doubts that nothing explains, on points that staff are not yet asked about."""
    if not doubts or result.diagnoses or (result.repair and result.repair.has_only_typos):
        return result
    asked = {part for review in result.findings.reviews for part in review.parts or result.parts}
    new = tuple(doubt for doubt in doubts if not asked.issuperset(doubt.parts or result.parts))
    return replace(result, findings=result.findings + Findings(reviews=new))


def _merit_once_mended(result: Result) -> tuple[float, int]:
    """More credit is better, then fewer slips."""
    credits = {outcome.check: outcome.credit for outcome in result.outcomes}
    if result.repair is None:
        return sum(credits.values()), 0
    return sum((credits | dict(result.repair.credits)).values()), -len(result.repair.slips)
