"""The self-check: the public checks on one hand-in, with nothing stored."""

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.results import Choice, Files, Rubric
from grader.sandbox import Backend, prepare
from grader.scoring import Grade, score_public


def start_grader(assignment: Assignment, backend: Backend) -> Grader:
    settings = assignment.settings.sandbox
    if backend == "none":
        # Preloading pays over a class. For one hand-in it imports much that is never used.
        settings = replace(settings, preload=tuple({"numpy"} & set(settings.preload)))
    return Grader(assignment, prepare(backend, settings, assignment.folder))


def self_check(grader: Grader, upload: Files, choice: Choice) -> tuple[Rubric, Grade]:
    rubric = rubric_of(grader.assignment, grader.judge.suite)
    job = Job(upload, b"", rubric.settings.judged_parts, choice, public_only=True)
    result = grader.grade(job)
    grade = score_public(rubric, result)
    assert grade.result is not None
    # Here the diagnosis rests on public checks alone, so it may be shown.
    shown = replace(grade.result, diagnoses=result.diagnoses, first_fault=result.first_fault)
    return rubric, replace(grade, result=shown)
