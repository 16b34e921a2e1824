"""Tests an assignment itself, against known right and known wrong solutions."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment import Assignment
from grader.authoring.starter import drift
from grader.authoring.subjects import Progress, Subject, judge_all, mutants, shares, variants
from grader.authoring.translations import (
    unknown_in_code,
    unknown_in_result,
    unlike_in_arguments,
    untranslated,
)
from grader.authoring.unfinished import gains, unfinished
from grader.judge.mistakes import Mistake, load_mistakes
from grader.judge.unusable import DOUBT
from grader.judge.verdicts import has_overrun
from grader.messages import Wording, tell
from grader.pipeline.catalogue import reference_code, reference_files
from grader.pipeline.workers import Workers
from grader.results import Outcome, Result, Rubric


@dataclass(frozen=True)
class Validation:
    rubric: Rubric
    right: list[Subject]
    wrong: list[Subject]
    code_parts: frozenset[str]
    """Those that code alone can earn."""
    problems: list[str]
    notes: list[str]


def validate(
    assignment: Assignment, rubric: Rubric, workers: Workers, seeds: int, progress: Progress
) -> Validation:
    parts = assignment.settings.judged_parts
    problems = [*unlike_in_arguments(rubric), *unknown_in_code(assignment)]
    problems += _pointless(rubric, parts)
    problems += drift(assignment)

    # Variants and mutants are code alone: they answer for the parts that code alone can earn.
    code = Subject("the reference's code", reference_code(assignment), parts)
    judge_all(workers, [code], 1, lambda: None)
    earned = shares(rubric, code.results[0]) if code.results else {}
    code_parts = frozenset(part for part, share in earned.items() if share == 1)
    if code.results and code.files == reference_files(assignment):
        code_parts = parts  # so a check that the reference fails does not hide the other problems

    reference = Subject("the reference", reference_files(assignment), parts)
    right = [reference, *variants(assignment, code_parts)]
    starter = Subject("the starter", assignment.starter, parts)
    wrong = list(mutants(assignment, code_parts))
    unwritten = list(unfinished(assignment, code_parts))
    with progress((len(right) + 1 + len(wrong)) * seeds + len(unwritten)) as advance:
        judge_all(workers, unwritten, 1, advance)  # the search takes no seed
        judge_all(workers, [*right, starter, *wrong], seeds, advance)

    notes = list(untranslated(rubric))
    for variant in right[1:] if workers.setup.environment.backend == "none" else ():
        if cause := _lacks_a_module(variant):
            right.remove(variant)
            notes.append(tell("validate.variant-left-out", name=variant.name, cause=cause))
    mistakes = load_mistakes(assignment)
    for subject in (*right, starter, *wrong):
        found = [*sorted(subject.faults), *_varies(rubric, subject)]
        for result in subject.results:
            problems += unknown_in_result(rubric, result)
            if subject.mistake:
                name, why = subject.mistake, _why_unnamed(subject, wrong)
                found += _unlike_mistake(rubric, result, name, mistakes[name], why)
            elif subject is starter:
                found += _earnings(rubric, result)
            else:
                found += _unlike_right(rubric, result)
        problems += [f"{subject.name}: {problem}" for problem in found]
    notes += _tripping(wrong)
    for subject in unwritten:
        gained = (problem for result in subject.results for problem in gains(rubric, result))
        problems += [f"{subject.name}: {problem}" for problem in (*sorted(subject.faults), *gained)]
    if unwritten and not any(
        gain for s in unwritten for r in s.results for gain in gains(rubric, r)
    ):
        notes.append(tell("validate.repair-gives-nothing"))
    problems += _cannot_fail(rubric, parts, [starter, *wrong])
    return Validation(rubric, right, wrong, code_parts, list(dict.fromkeys(problems)), notes)


def _tripping(subjects: list[Subject]) -> list[str]:
    """Checks that would send wrong work to staff, where they could simply fail it."""
    reviews = (review for s in subjects for r in s.results for review in r.findings.reviews)
    causes = {
        r.message.args["check"]: r.message.args["cause"] for r in reviews if r.message.id == DOUBT
    }
    return [tell("validate.trips", check=check, cause=cause) for check, cause in causes.items()]


def _lacks_a_module(subject: Subject) -> str:
    errors = (o.raised for result in subject.results for o in result.outcomes if o.raised)
    return next((error.text for error in errors if error.type == "ModuleNotFoundError"), "")


def _pointless(rubric: Rubric, parts: frozenset[str]) -> Iterator[str]:
    for part in sorted(parts - {check.part for check in rubric.checks if check.points}):
        yield f"The part {part} has no check with points: write one, or set its mode to manual."


def _varies(rubric: Rubric, subject: Subject) -> Iterator[str]:
    for check in rubric.checks:
        credits = {o.credit for r in subject.results for o in r.outcomes if o.check == check.id}
        if check.points and len(credits) > 1:
            yield (
                f"the score of test_{check.id} varies with the seed. "
                "Make its inputs show the difference every time: write one out, or draw more."
            )


def _earnings(rubric: Rubric, result: Result) -> Iterator[str]:
    counted = {check.id for check in rubric.checks if check.points}
    earning = (o.check for o in result.outcomes if o.credit and o.check in counted)
    return (f"earns points from test_{name}" for name in earning)


def _unlike_right(rubric: Rubric, result: Result) -> Iterator[str]:
    say = Wording("en", rubric.messages)
    counted = {check.id for check in rubric.checks if check.points}
    for outcome in result.outcomes:
        if outcome.status == "failed" and (outcome.check in counted or _awaited(outcome, result)):
            raised = outcome.raised
            why = f"{raised.type}: {raised.text}" if raised else say(outcome.message or "")
            yield f"fails test_{outcome.check}: {why}{_values_in(outcome)}"
    yield from (f"goes to review: {say(review.message)}" for review in result.findings.reviews)
    yield from (f"is charged for {name}" for name in result.findings.deductions)


def _values_in(outcome: Outcome) -> str:
    """What an author needs to see of a failure, beyond its words."""
    if outcome.mismatch:
        sides = outcome.mismatch.expected, outcome.mismatch.got
        expected, got = (side.text or [list(row) for row in side.rows] for side in sides)
        return f" Expected {expected}, got {got}."
    if (raised := outcome.raised) and raised.file:
        return f" ({raised.file}, line {raised.line})"
    if raised and raised.type == "NameError":
        return ". List what the checks reach as `names`, under [code]."
    return ""


def _awaited(outcome: Outcome, result: Result) -> bool:
    return any(outcome.check in other.waits_for for other in result.outcomes)


def _unlike_mistake(
    rubric: Rubric, result: Result, name: str, mistake: Mistake, why_unnamed: str
) -> Iterator[str]:
    earned = shares(rubric, result)
    if not (set(mistake.parts) or earned.keys()) & earned.keys():
        return  # its parts are switched off or marked by hand
    lost = {part for part, share in earned.items() if share < 1}
    if not lost:
        yield "loses no point. Give a check an input on which it goes wrong."
        return
    if mistake.parts and (unfair := lost - set(mistake.parts)):
        yield f"loses points in {', '.join(sorted(unfair))}, which is not among its parts"
    own, (least, most) = [*mistake.parts, *earned][0], mistake.keeps
    if own in earned and not least <= earned[own] <= most:
        yield f"keeps {earned[own]:.2f} of {own}, outside its range of {least} to {most}"
    named = [diagnosis.mistake for diagnosis in result.diagnoses]
    if named and named != [name]:
        yield f"is taken for {', '.join(named)}. Give a check an input on which they differ."
    elif not named and any(map(has_overrun, result.outcomes)):
        yield "is not named, as it runs past the time limit, like any endless loop. Remove it."
    elif not named:
        yield f"is not named: {why_unnamed}"


def _why_unnamed(subject: Subject, wrong: list[Subject]) -> str:
    def failed(each: Subject) -> set[str]:
        return {o.check for r in each.results for o in r.outcomes if o.status == "failed"}

    others = (each for each in wrong if each.mistake != subject.mistake)
    unnamed = (each for each in others if not any(r.diagnoses for r in each.results))
    if twins := [each.name for each in unnamed if failed(each) == failed(subject)]:
        return (
            f"the checks see the same in it as in {', '.join(twins)}. Compare values on which "
            "they differ, add a probe, or make them two `ways` of one mistake."
        )
    return (
        "the checks do not see the same in it each time. Draw their inputs from `rng`, and give "
        "random code a seed; or add a probe, or `any_answer`."
    )


def _cannot_fail(rubric: Rubric, parts: frozenset[str], wrong: list[Subject]) -> Iterator[str]:
    outcomes = (outcome for subject in wrong for r in subject.results for outcome in r.outcomes)
    failed = {outcome.check for outcome in outcomes if outcome.status == "failed"}
    for check in rubric.checks:
        if check.points and check.part in parts and check.id not in failed:
            yield f"test_{check.id} fails for neither the starter nor any mistake: add a mistake."
