"""Grades the code of `mlp`'s model hand-in after small changes to its text."""

from grader.authoring.subjects import shares
from grader.judge.mistakes import mutant
from grader.pipeline.catalogue import reference_code, rubric_of
from tests.support.assignments import CODE_PARTS, judged

FULL = dict.fromkeys(CODE_PARTS, 1)
ERROR = "gradient = (y_pred - y_true).T"
MEAN_ERROR = f"{ERROR} / len(X)"
LOOP, LOG = "for epoch in range(1, epochs + 1):", "if verbose and epoch %"
PREDICT, ACCURACY = "return self.forward(X)", "float(np.mean(decisions == np.ravel(y_true)))"
BUILD, STEP = "self.architecture = list(architecture)", "self.backward(X, y, y_pred)"
GRAD_W, GRAD_B = "delta @ self.last_input.T", "delta.sum(axis=1, keepdims=True)"


def before(line, added, depth=2):
    return {line: f"{added}\n{'    ' * depth}{line}"}


def grade(mlp, files):
    result = judged(mlp, files, CODE_PARTS)
    return shares(rubric_of(mlp.assignment, mlp.judge.suite), result), result


def changed(mlp, *ways):
    files = reference_code(mlp.assignment)
    for way in ways:
        files = mutant(files, "test", way)
    return grade(mlp, files)


def names(result):
    return {diagnosis.mistake for diagnosis in result.diagnoses}


def reasons(result):
    return [review.message.id for review in result.findings.reviews]


def exhibits(result, kind):
    return [e for outcome in result.outcomes for e in outcome.exhibits if isinstance(e, kind)]
