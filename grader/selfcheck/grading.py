"""The self-check: the public checks on one hand-in, with nothing stored."""

from msgspec.structs import replace

from grader.assignment import Assignment
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import Job
from grader.pipeline.requirements import unmet
from grader.pipeline.submission import Grader
from grader.results import Choice, Files, Rubric
from grader.sandbox import Backend, prepare
from grader.scoring import Grade, score_public

SHARE_AFTER_OVERRUN = 1 / 25
"""One endless loop has settled the verdict, and someone is waiting for it."""


class SelfCheck:
    """Leaves out the parts whose packages or data this machine lacks. Close its `grader`."""

    def __init__(self, assignment: Assignment, backend: Backend) -> None:
        self.settings = assignment.settings
        self.left_out = unmet(assignment, backend)
        assignment = assignment.without(self.left_out)
        limits = replace(assignment.sandbox, share_after_overrun=SHARE_AFTER_OVERRUN)
        if backend == "none":
            # Preloading pays over a class. For one hand-in it imports much that is never used.
            limits = replace(limits, preload=tuple({"numpy"} & set(limits.preload)))
        self.grader = Grader(assignment, prepare(backend, limits, assignment.folder))

    def run(self, upload: Files, choice: Choice) -> tuple[Rubric, Grade]:
        rubric = rubric_of(self.grader.assignment, self.grader.judge.suite)
        job = Job(upload, b"", rubric.settings.judged_parts, choice, public_only=True)
        result = self.grader.grade(job)
        grade = score_public(rubric, result)
        assert grade.result is not None
        # Here the diagnosis rests on public checks alone, so it may be shown.
        shown = replace(grade.result, diagnoses=result.diagnoses, first_fault=result.first_fault)
        # With all the parts, so that those left out are listed as not checked.
        return replace(rubric, settings=self.settings), replace(grade, result=shown)
