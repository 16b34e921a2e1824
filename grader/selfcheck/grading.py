"""The self-check: the public checks on one hand-in, with nothing stored."""

import re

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
FOR_OWN_TESTS = {"pytest": rb"(import|from) pytest", "numpy.testing": rb"testing\.assert\w*\("}
"""Modules that the student's tests will wait for, and how to tell that they use each."""


class SelfCheck:
    """Leaves out the parts whose packages or data this machine lacks. Close its `grader`."""

    def __init__(self, assignment: Assignment, backend: Backend, work: Files) -> None:
        """`work` is the first that will be checked."""
        self.settings = assignment.settings
        self.left_out = unmet(assignment, backend)
        assignment = assignment.without(self.left_out)
        limits = replace(assignment.sandbox, share_after_overrun=SHARE_AFTER_OVERRUN)
        if backend == "none":
            # Preloading pays over a class. For one hand-in it imports much that is never used.
            used = {"numpy", *_for_own_tests(work)}
            limits = replace(limits, preload=tuple(each for each in limits.preload if each in used))
        environment = prepare(backend, limits, assignment.folder)
        self.grader = Grader(assignment, replace(environment, is_eager=True))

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


def _for_own_tests(work: Files) -> list[str]:
    code = [data for name, data in work.items() if name.endswith((".py", ".ipynb"))]
    return [m for m, sign in FOR_OWN_TESTS.items() if any(re.search(sign, each) for each in code)]
