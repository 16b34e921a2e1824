"""The known right and wrong solutions on which an assignment is tried."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from grader.assignment import Assignment, read_folder
from grader.errors import UserError
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from grader.pipeline.jobs import Job
from grader.pipeline.processes import describe_fault
from grader.pipeline.workers import Workers
from grader.results import Files, Result, Rubric

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


@dataclass
class Subject:
    name: str
    files: Files
    parts: frozenset[str]
    mistake: str = ""
    repair: bool = False
    """Whether to search for its slips. Most subjects test the checks alone."""
    results: list[Result] = field(default_factory=list)
    """One for each seed."""
    faults: set[str] = field(default_factory=set)


def variants(assignment: Assignment, parts: frozenset[str]) -> Iterator[Subject]:
    """Other right solutions: a folder each, in variants/."""
    for folder in sorted(assignment.folder.glob("variants/*/")):
        if files := read_folder(folder):
            yield Subject(f"variant {folder.name}", files, parts)


def mutants(assignment: Assignment, parts: frozenset[str]) -> Iterator[Subject]:
    code, settings = reference_code(assignment), assignment.settings
    for name, mistake in load_mistakes(assignment).items():
        if not mistake.is_judged(settings):
            continue
        own = parts & mistake.tried_on(settings)
        for number, way in enumerate(mistake.ways, 1):
            label = f"{name} ({number})" if len(mistake.ways) > 1 else name
            yield Subject(label, mutant(code, name, way), own, name)


def judge_all(
    workers: Workers, subjects: Iterable[Subject], seeds: int, done: Callable[[], None]
) -> None:
    jobs = (
        (subject, Job(subject.files, str(seed).encode(), subject.parts, repair=subject.repair))
        for subject in subjects
        for seed in range(seeds)
    )
    for subject, future in workers.run(jobs):
        error = future.exception()
        if isinstance(error, UserError):
            raise error
        if error:
            subject.faults.add(describe_fault(error))
        else:
            subject.results.append(future.result())
        done()


def shares(rubric: Rubric, result: Result) -> dict[str, float]:
    """The share of each judged part that the checks gave."""
    credits = {outcome.check: outcome.credit for outcome in result.outcomes}
    found = {}
    for part in result.parts:
        checks = [check for check in rubric.checks if check.part == part]
        if total := sum(check.points for check in checks):
            found[part] = round(sum(c.points * credits[c.id] for c in checks) / total, 6)
    return found
