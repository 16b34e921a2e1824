from typing import NamedTuple

import pytest

from grader.assignment import load_assignment
from grader.pipeline.jobs import Job
from grader.pipeline.submission import Grader
from grader.results import Choice, Result
from grader.sandbox import prepare

CODE_PARTS = ("forward", "backward", "training", "xor", "tests")


class Graded(NamedTuple):
    result: Result

    @property
    def credits(self):
        return {outcome.check: outcome.credit for outcome in self.result.outcomes}

    @property
    def failed(self):
        return {outcome.check: outcome for outcome in self.result.outcomes if outcome.credit < 1}

    @property
    def notes(self):
        return {note.id.removeprefix("loading."): note.args for note in self.result.findings.notes}

    @property
    def reviews(self):
        reviews = self.result.findings.reviews
        return {each.message.id.removeprefix("loading."): each.message.args for each in reviews}


@pytest.fixture(scope="session")
def mlp():
    return load_assignment("mlp")


@pytest.fixture(scope="package")
def grade(mlp):
    with Grader(mlp, prepare("none", mlp.settings.sandbox, mlp.folder)) as grader:

        def grade(files, choice=None, parts=CODE_PARTS, repair=False):
            upload = {p: c.encode() if isinstance(c, str) else c for p, c in files.items()}
            job = Job(upload, b"secret", frozenset(parts), choice or Choice(), repair=repair)
            return Graded(grader.grade(job))

        yield grade
