"""Names the mistakes in code that lost points: by the probes, or else by the checks themselves."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.errors import GraderFault
from grader.judge.diagnosis import Known, Signatures, behaviour, diagnose, wrong_answers
from grader.judge.hand_in import HandIn
from grader.judge.mistakes import load_mistakes, mutant
from grader.judge.probes import Signature
from grader.judge.runner import Judge
from grader.judge.symptoms import FAILED_ELSEWHERE, PASSED, question_of
from grader.judge.verdicts import has_overrun
from grader.loading import Program, find_program, settle
from grader.pipeline.catalogue import catalogue, known_signatures, reference_code
from grader.results import Choice, Diagnosis, Files, Outcome, Result
from grader.sandbox import Sandbox

SEED = 0
"""The same inputs for the mutants and for every student, so that values can be compared."""


class MistakeNamer:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, judge: Judge) -> None:
        self._assignment, self._sandbox, self._judge = assignment, sandbox, judge
        self._checks = judge.suite.checks

    def explain(self, result: Result, program: Program, public_only: bool = False) -> Result:
        """Add the diagnosis, if points were lost where a catalogued mistake can cost them."""
        infos = [(outcome, self._checks[outcome.check].info) for outcome in result.outcomes]
        counted = [(outcome, info) for outcome, info in infos if info.counts(public_only)]
        failed = [(o, info.part) for o, info in counted if o.status != "passed"]
        failed = [(o, part) for o, part in failed if part in self._explained_parts]
        if not failed or not program.graded_files:
            return result
        overran = [has_overrun(o) for o, _ in failed if not o.waits_for]
        if any(overran) and (public_only or all(overran)):
            return result  # the probes would only wait for the same loop

        table = self.signatures
        lost = {part for _, part in failed}
        if public_only:  # those checks alone do not show all that a mistake costs
            lost |= {n for n, part in self._assignment.settings.parts.items() if not part.requires}
        # What cost nothing is a convention of the student's, whatever it looks like.
        costly = {m.info.id for m in table.mistakes if lost & self._parts_of(m)}

        def named(signature: Signature, table: Signatures) -> tuple[Diagnosis, ...]:
            return tuple(d for d in diagnose(signature, table) if d.mistake in costly)

        signature = self._probed(program, table.right, lost)
        found = named(signature, table)
        if not found and (by_checks := table.by_checks) and not any(overran):
            seen = self._seen_again(program, by_checks.right, result.outcomes)
            found = named(seen, by_checks)
            signature, table = signature | seen, replace(table, right=table.right | by_checks.right)
        if found:
            return replace(result, diagnoses=found, first_fault=None)
        return replace(result, behaviour=behaviour(signature, table, [o for o, _ in failed]))

    @cached_property
    def signatures(self) -> Signatures:
        return known_signatures(self._assignment, self._computed)

    def _computed(self) -> Signatures:
        settings, mistakes = self._assignment.settings, load_mistakes(self._assignment)
        code = reference_code(self._assignment)

        def complete(known: Known, right: Signature, ask: Callable[[Program], Signature]) -> Known:
            name = known.info.id
            programs = (self._program(mutant(code, name, way)) for way in mistakes[name].ways)
            return replace(known, signatures=tuple(wrong_answers(ask(p), right) for p in programs))

        def by_probes(known: Known) -> Known:
            parts = known.parts or mistakes[known.info.id].tried_on(settings)
            return complete(known, right, lambda p: self._probed(p, right, parts, settled=False))

        def by_checks(known: Known) -> Known:
            parts = mistakes[known.info.id].tried_on(settings)
            return complete(known, passed, lambda p: _among(self._seen(p, parts), passed))

        right = self._probed(self._program(code), None, settings.judged_parts, settled=False)
        table = Signatures(right, tuple(map(by_probes, catalogue(self._assignment))))
        judged = (m for m in table.mistakes if mistakes[m.info.id].is_judged(settings))
        if not (untold := [known for known in judged if not _is_told_apart(known, table)]):
            return table
        parts = {part for m in untold for part in mistakes[m.info.id].tried_on(settings)}
        seen = self._seen(self._program(code), parts)
        passed = {name: answer for name, answer in seen.items() if answer == PASSED}
        return replace(table, by_checks=Signatures(passed, tuple(map(by_checks, untold))))

    def _probed(
        self,
        program: Program,
        right: Signature | None,
        parts: Collection[str],
        settled: bool = True,
    ) -> Signature:
        if not self._judge.suite.probes:
            return {}
        with self._loaded(program, settled) as hand_in:
            return self._judge.probe(hand_in, right, parts)

    def _seen(self, program: Program, parts: Collection[str]) -> Signature:
        """The answers of the author's own code to the checks of these parts."""
        checks = self._judge.suite.select(parts, public_only=False)
        asked = [check.info.id for check in checks if check.calls_code]
        others = (Outcome(check.info.id, "passed") for check in checks if not check.calls_code)
        return self._symptoms(program, asked, others, settled=False)

    def _seen_again(
        self, program: Program, right: Signature, outcomes: Collection[Outcome]
    ) -> Signature:
        """The answers of a student's code. A slow check that it passed is not run again."""
        costly = self._assignment.settings.requirements
        passed = {o.check for o in outcomes if o.status == "passed"}
        asked = [self._checks[o.check] for o in outcomes if question_of(o.check) in right]
        slow = {c.info.id for c in asked if c.cpu or c.info.part in costly} & passed
        seen = self._symptoms(
            program, [c.info.id for c in asked if c.info.id not in slow], outcomes
        )
        for outcome in outcomes:
            if outcome.status == "failed" and seen.get(question_of(outcome.check)) == PASSED:
                seen[question_of(outcome.check)] = FAILED_ELSEWHERE
        return seen | {question_of(name): PASSED for name in slow}

    def _symptoms(
        self, program: Program, asked: list[str], others: Iterable[Outcome], settled: bool = True
    ) -> Signature:
        # A check may break on these inputs. A fault of the sandbox comes again as the session ends.
        with self._loaded(program, settled) as hand_in, suppress(GraderFault):
            hand_in.outcomes.update({outcome.check: outcome for outcome in others})
            return self._judge.symptoms(hand_in, [self._checks[name] for name in asked])
        return {}

    @contextmanager
    def _loaded(self, program: Program, settled: bool) -> Iterator[HandIn]:
        with self._sandbox.session(program.payload, program.files, SEED) as session:
            if not settled:
                settle(program, session)
            yield HandIn({}, program, session, SEED)

    def _program(self, files: Files) -> Program:
        return find_program(files, self._assignment, Choice())

    def _parts_of(self, known: Known) -> set[str]:
        return set(known.parts) or {c.info.part for c in self._checks.values() if c.calls_code}

    @cached_property
    def _explained_parts(self) -> set[str]:
        return {part for known in catalogue(self._assignment) for part in self._parts_of(known)}


def _among(signature: Signature, right: Signature) -> Signature:
    return {name: answer for name, answer in signature.items() if name in right}


def _is_told_apart(known: Known, table: Signatures) -> bool:
    """Whether the probes name each way of this mistake."""
    found = (diagnose(table.right | way, table) for way in known.signatures)
    return all([each.mistake for each in named] == [known.info.id] for named in found)
