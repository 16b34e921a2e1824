import pytest
from msgspec.structs import replace

from grader.assignment import load_assignment
from grader.pipeline.catalogue import reference_files, rubric_of
from grader.pipeline.submission import Grader
from grader.sandbox import prepare
from grader.scoring import score
from tests.support.assignments import DATES, grader_of, judged

CODE_PARTS = frozenset({"forward", "backward", "training", "xor"})


class Lab:
    """Grades an assignment's reference with some of its text changed."""

    def __init__(self, grader, parts):
        self.grader, self.parts = grader, parts
        self.rubric = rubric_of(grader.assignment, grader.judge.suite)
        code = (".py", ".ipynb")
        files = reference_files(grader.assignment)
        self.right = {n: t for n, t in files.items() if n.endswith(code) and "experiments" not in n}

    def changed(self, changes, without=()):
        files = {name: text.decode() for name, text in self.right.items() if name not in without}
        for old, new in changes.items():
            (name,) = (n for n, text in files.items() if old in text and not n.startswith("test"))
            files[name] = files[name].replace(old, new, 1)
        return {name: text.encode() for name, text in files.items()}

    def grade(self, files, parts=None, secret=b"secret"):
        """The grade of the judged parts alone."""
        result = judged(self.grader, files, parts or self.parts, secret, repair=True)
        others = self.grader.assignment.settings.parts.keys() - set(result.parts)
        self.rubric = replace(self.rubric, settings=self.grader.assignment.without(others).settings)
        return score(self.rubric, result)


@pytest.fixture(scope="module")
def mlp():
    with grader_of("mlp") as grader:
        yield Lab(grader, CODE_PARTS)


@pytest.fixture(scope="module")
def dates():

    assignment = load_assignment(DATES)
    limits = replace(assignment.sandbox, cpu=1)  # one hand-in loops
    with Grader(assignment, prepare("none", limits, assignment.folder)) as grader:
        yield Lab(grader, None)


@pytest.fixture(scope="module")
def intro():

    assignment = load_assignment("nn-intro").without(["fashion", "curve"])
    with Grader(assignment, prepare("none", assignment.sandbox, assignment.folder)) as grader:
        yield Lab(grader, None)
