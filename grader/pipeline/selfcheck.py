"""The self-check: the public checks on one hand-in, with nothing stored."""

from pathlib import Path

from msgspec.structs import replace

from grader.intake import read_upload
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.results import Rubric
from grader.scoring import Grade, score_public


def self_check(grader: Grader, path: Path) -> tuple[Rubric, Grade]:
    rubric = rubric_of(grader.assignment, grader.judge.suite)
    job = Job(read_upload(path), b"", rubric.settings.judged_parts, public_only=True)
    result = grader.grade(job)
    grade = score_public(rubric, result)
    assert grade.result is not None
    # Here the diagnosis rests on public checks alone, so it may be shown.
    shown = replace(grade.result, diagnoses=result.diagnoses, first_fault=result.first_fault)
    return rubric, replace(grade, result=shown)
