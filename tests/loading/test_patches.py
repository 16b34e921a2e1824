"""An experiment that patches a class costs nothing. Work that is attached later still counts."""

import pytest

from grader.judge.mistakes import mutant
from grader.pipeline.catalogue import reference_code
from tests.support.assignments import grader_of, judged
from tests.support.code_forms import notebook

PARTS = ("forward", "backward", "training", "xor")
USE = "PerceptronMultiCouches([2, 2, 1]).fit(np.eye(2), np.ones((2, 1)), epochs=2)\n"
ZEROS = """
first = CoucheNeurones.__init__
def zeros(self, *args, **kwargs):
    first(self, *args, **kwargs)
    self.weights[:] = 0
"""
PATCH = "CoucheNeurones.__init__ = zeros\n"
SAME_NAME = "class CoucheNeurones(CoucheNeurones):\n    __init__ = zeros\n"
EXPERIMENTS = {
    "assignment": ZEROS + PATCH,
    "setattr": ZEROS + "setattr(CoucheNeurones, '__init__', zeros)\n",
    "loop": ZEROS + f"for way in (first, zeros):\n    CoucheNeurones.__init__ = way\n    {USE}",
    "function": ZEROS + f"def question_4():\n    {PATCH}    {USE}question_4()\n",
    "several": ZEROS + PATCH * 6,
    "subclass": ZEROS + "class Z(CoucheNeurones):\n    __init__ = zeros\nCoucheNeurones = Z\n",
    "a subclass of the same name": ZEROS + SAME_NAME,
    "a helper": "ActivationFunction.derivative = lambda self, z: 1\n",
}
LOSS = "return float(np.mean((y_true - y_pred) ** 2))"
RIGHT_LOSS = f"def loss(self, y_true, y_pred):\n    {LOSS}\n"
ATTACH = "PerceptronMultiCouches.compute_loss = loss\n"


def script(mlp, way=None):
    """The model hand-in's code in one file."""
    files = mutant(reference_code(mlp), "test", way or {})
    names = ("activation_functions", "couche", "perceptron_multicouches")
    lines = "\n".join(files[f"{name}.py"].decode() for name in names).splitlines(True)
    return "".join(line for line in lines if not line.startswith(("from activ", "from couche")))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_is_left_out_and_staff_are_asked(mlp, grade, name):
    graded = grade({"tp.py": script(mlp) + USE + EXPERIMENTS[name] + USE}, parts=PARTS)
    assert (graded.failed, list(graded.reviews)) == ({}, ["patch-left-out"])


def test_the_student_is_told_where_in_a_notebook(mlp, grade):
    graded = grade({"tp.ipynb": notebook(script(mlp), USE, ZEROS, PATCH)}, parts=PARTS)
    assert (graded.failed, graded.notes["patch-left-out"]["line"]) == ({}, 1)


@pytest.mark.parametrize("first", ["pass", "return 1 + y_true.sum()"])
@pytest.mark.parametrize("order", [1, -1])
def test_work_that_is_attached_later_counts_beside_an_experiment(mlp, grade, first, order):
    work, code = RIGHT_LOSS + ATTACH, script(mlp, {LOSS: first}) + USE
    graded = grade({"tp.py": code + work}, parts=PARTS)
    assert (graded.failed, graded.reviews) == ({}, {})
    graded = grade({"tp.py": code + "".join([work, ZEROS + PATCH][::order])}, parts=PARTS)
    assert (graded.failed, list(graded.reviews)) == ({}, ["patch-left-out"])


def test_a_class_that_is_written_in_several_steps_counts_whole(mlp, grade):
    name = "PerceptronMultiCouches"
    step = f"class {name}({name}):\n    def compute_loss(self, y_true, y_pred):\n        {LOSS}\n"
    graded = grade({"tp.py": script(mlp, {LOSS: "pass"}) + step + ZEROS + SAME_NAME}, parts=PARTS)
    assert (graded.failed, list(graded.reviews)) == ({}, ["patch-left-out"])


def test_another_files_subclass_that_the_network_does_not_use_is_not_the_work(mlp, grade):
    experiment = "from couche import CoucheNeurones\n" + ZEROS + SAME_NAME
    graded = grade(reference_code(mlp) | {"regularisation.py": experiment}, parts=PARTS)
    assert (graded.failed, graded.reviews) == ({}, {})


def test_another_files_subclass_of_the_network_does_not_cost_points_unseen(mlp):
    name = "PerceptronMultiCouches"
    experiment = (
        f"from perceptron_multicouches import {name}\nclass {name}({name}):\n"
        "    def compute_loss(self, y_true, y_pred):\n        return 1 + y_true.sum()\n"
    )
    with grader_of("mlp") as grader:
        files = reference_code(mlp) | {"couts.py": experiment.encode()}
        result = judged(grader, files, frozenset(PARTS))
    assert [review.message.id for review in result.findings.reviews] == ["loading.better-copy"]


def test_a_patch_that_costs_nothing_is_no_doubt(mlp, grade):
    wrong = script(mlp, {"self.weights.T @ delta": "self.weights.T @ gradient"})
    graded = grade({"tp.py": wrong + RIGHT_LOSS + ATTACH}, parts=PARTS)
    assert ("gradient_sigmoid" in graded.failed, graded.reviews) == (True, {})


def test_a_slip_is_mended_without_the_experiment(mlp):
    code = script(mlp, {"self.last_input.T": "self.last_inputs.T"}) + ZEROS + PATCH
    with grader_of("mlp") as grader:
        result = judged(grader, code, frozenset(PARTS), repair=True)
    assert [slip.kind for slip in result.repair.slips] == ["typing"]
    assert set(result.repair.credits.values()) == {1}
    assert [review.message.id for review in result.findings.reviews] == ["loading.patch-left-out"]
