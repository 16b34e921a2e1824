"""What the self-check tells a student who fills in the starter, one method after another."""

import json
import re

import pytest

from grader.feedback import all_public_pass, check_summary, student_page
from grader.judge.mistakes import load_mistakes, mutant
from grader.kit.starter import starter_files
from grader.messages import Wording
from grader.pipeline.catalogue import reference_code
from grader.results import Choice
from grader.selfcheck.grading import SelfCheck
from tests.support.assignments import judged
from tests.support.kits import MLP, RIGHT
from tests.support.mlp import ERROR, names, reasons

BLANK = "raise NotImplementedError  # TODO: your code here"
LAYER = (
    "self.last_input, self.last_z = X, self.weights @ X + self.bias; "
    "self.last_activation = self.activation_func.apply(self.last_z); return self.last_activation"
)
NETWORK = "a = X.T\n        for c in self.couches: a = c.forward(a)\n        return a.T"
STEP = (
    "d = gradient * self.activation_func.derivative(self.last_z); back = self.weights.T @ d; "
    "self.weights -= self.learning_rate * d @ self.last_input.T; "
    "self.bias -= self.learning_rate * d.sum(axis=1, keepdims=True); return back"
)
LOSS = "return float(np.mean((y_true - y_pred) ** 2))"
BACK = "g = (y_pred - y_true).T\n        for c in self.couches[::-1]: g = c.backward(g)"
UNTURNED = {"a = X.T": "a = X", "return a.T": "return a"}
WITHOUT_TESTS = {name: data for name, data in RIGHT.items() if not name.startswith("test_")}
HEADER = "import numpy as np, pytest\nfrom couche import CoucheNeurones\n"


@pytest.fixture(scope="module")
def checker():
    checker = SelfCheck(MLP, "none", RIGHT)
    with checker.grader:
        yield checker


@pytest.fixture
def check(checker):
    def run(files):
        """Whether it passes, and the summary on one line."""
        rubric, grade = checker.run(files, Choice())
        return all_public_pass(rubric, grade), " ".join(check_summary(rubric, grade).split())

    return run


def begun(layer=(), network=()):
    """The starter, with its first blanks in each file filled in."""
    files = dict(MLP.starter)
    for name, bodies in (("couche.py", layer), ("perceptron_multicouches.py", network)):
        for body in bodies:
            files[name] = files[name].replace(BLANK.encode(), body.encode(), 1)
    return files


def lead_of(said):
    return said.partition("FIX THIS FIRST: ")[2].partition(" THEN: ")[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("activation-silently-linear", "hidden-activation-forced", "output-activation-changed"),
        *("sigmoid-derivative-wrong", "tanh-derivative-wrong", "relu-derivative-wrong"),
        *("loss-not-squared", "loss-summed", "loss-cross-entropy", "bias-not-updated"),
    ],
)
def test_a_wrong_activation_derivative_or_loss_fails_and_is_named(check, name):
    mistake = load_mistakes(MLP)[name]
    for way in mistake.ways:
        passed, said = check(WITHOUT_TESTS | mutant(reference_code(MLP), name, way))
        assert not passed
        assert lead_of(said).startswith(mistake.title.en)


@pytest.mark.parametrize("loss", ["0.5 * np.mean(e)", "e.sum() / len(e)", "round(e.mean(), 4)"])
def test_each_loss_that_grading_accepts_passes(check, loss):
    way = {LOSS: f"e = (y_true - y_pred) ** 2; return {loss}"}
    assert check(WITHOUT_TESTS | mutant(reference_code(MLP), "loss", way))[0]


def test_the_starter_says_what_is_left_to_write_and_has_no_test_yet(check):
    passed, said = check(MLP.starter)
    assert not passed
    assert "`forward` is not written yet: replace the `raise` in couche.py, line 27." in said
    assert "NotImplementedError" not in said
    assert "No test was found" in said
    assert lead_of(said).startswith("A method is not written yet")


def test_a_student_who_has_begun_the_notebook_is_not_sent_to_the_scripts(check):
    notebook = json.loads(starter_files(MLP, Wording("en"))["mlp.ipynb"])
    for cell in notebook["cells"]:
        if (text := "".join(cell["source"])).startswith("class CoucheNeurones"):
            cell["source"] = text.replace(BLANK, LAYER, 1)
    said = check({**MLP.starter, "mlp.ipynb": json.dumps(notebook).encode()})[1]
    assert "Code graded: mlp.ipynb." in said
    assert "`forward` is not written yet: replace the `raise` in mlp.ipynb (cell 10)" in said


def test_the_tally_is_the_number_of_ticks(check):
    for files in (MLP.starter, begun([LAYER]), begun([LAYER], [NETWORK])):
        said = check(files)[1]
        assert f"Public checks passed: {said.count('[ ok ]')} of" in said


def test_a_check_that_earns_nothing_is_shown_when_others_wait_for_it(check):
    files = {**MLP.starter, "couche.py": MLP.starter["couche.py"].replace(b"sqrt", b"sqr")}
    assert "[FAIL ] A network can be created." in check(files)[1]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (begun([LAYER.replace("self.weights", "self.weigths")]), "weigths"),
        (begun([LAYER], [NETWORK.replace("couches", "layers")]), "no attribute 'layers'"),
        (begun([LAYER.replace("+ self.bias", "")]), "The bias is left out"),
        (begun([LAYER + ".ravel()"]), "Your code gave (20,)"),
        (begun([LAYER, STEP.replace("last_input", "input")], [NETWORK]), "no attribute 'input'"),
        (begun([LAYER, STEP.replace("-=", "+=")], [NETWORK]), "∂L/∂W⁽²⁾"),
        (begun([LAYER, STEP], [NETWORK]), "A method is not written yet"),
        (begun([LAYER], [NETWORK]), "A method is not written yet"),
    ],
)
def test_it_leads_with_what_was_just_written(check, files, words):
    assert words in lead_of(check(files)[1])


def test_an_error_comes_with_the_calls_that_led_to_it(checker):
    """The line that raises is right. It is the network that gives it the wrong shape."""
    files = begun([LAYER], [NETWORK.replace("a = X.T", "a = X[:, :1]")])
    rubric, grade = checker.run(files, Choice())
    lead = lead_of(" ".join(check_summary(rubric, grade).split()))
    assert "couche.py, line 27: self.last_input" in lead
    assert "called from perceptron_multicouches.py, line 33: for c in self.couches" in lead
    page = student_page(rubric, grade, "fr", self_check=True)
    assert "Appelé depuis <code>perceptron_multicouches.py</code>, ligne 33" in page


def test_an_endless_recursion_gives_its_line_once(check):
    lead = lead_of(check(begun(["return self.forward(X)"]))[1])
    assert "RecursionError" in lead
    assert lead.count("return self.forward(X)") == 1


def test_an_error_that_a_placeholder_causes_is_shown_as_work_to_do(check):
    said = check(begun(["return 0"] * 2, [NETWORK, "pass", "return 0"]))[1]
    assert "AttributeError" not in said
    assert said.count("`CoucheNeurones.forward` is not written yet.") == 1
    assert lead_of(said).startswith("A method is not written")
    assert "PerceptronMultiCouches.forward" not in said


def test_the_sheets_skeleton_is_shown_as_the_starter_is_with_all_five_methods(check):
    skeleton = begun(["return 0"] * 2, ["return X", "pass", "return 0"])
    saids = [check(files)[1] for files in (MLP.starter, skeleton)]
    assert re.findall(r"\[[A-Za-z ]+\]", saids[0]) == re.findall(r"\[[A-Za-z ]+\]", saids[1])
    for said in saids:
        assert (
            "These do nothing yet: CoucheNeurones.forward, PerceptronMultiCouches.forward, "
            "PerceptronMultiCouches.compute_loss, CoucheNeurones.backward, "
            "PerceptronMultiCouches.backward."
        ) in said


def test_a_network_that_is_written_before_its_layers_is_not_called_unwritten(check):
    said = check(begun([], [NETWORK, BACK, LOSS]))[1]
    assert "These do nothing yet: CoucheNeurones.forward, CoucheNeurones.backward." in said


def test_a_layer_is_checked_while_the_networks_backward_is_a_placeholder(check):
    title = "Worked example: the output layer takes its step"
    assert f"[ ok ] {title}" in check(begun([LAYER, STEP], [NETWORK, "pass"]))[1]
    wrong = STEP.replace("-=", "+=")
    assert f"[FAIL ] {title}" in check(begun([LAYER, wrong], [NETWORK, "pass"]))[1]


def test_a_single_number_is_not_shown_as_an_empty_shape(check):
    assert "Your code gave a single number: 2." in check(begun(["return 2.0"]))[1]


@pytest.mark.parametrize("network", [[NETWORK], [NETWORK, BACK, LOSS]])
@pytest.mark.parametrize(
    "layer",
    [
        LAYER.replace("last_z", "last_Z"),
        LAYER.replace("last_input", "last_inputs"),
        "return self.activation_func.apply(self.weights @ X + self.bias)",
    ],
)
def test_a_value_that_backward_does_not_find_is_told_first(check, layer, network):
    said = check(begun([layer, STEP], network))[1]
    assert "[FAIL ] Worked example: the layers keep" in said
    assert lead_of(said).startswith("The layer does not keep what it computed")


def test_values_may_be_kept_under_other_names(check):
    layer, step = (text.replace("last_", "my_") for text in (LAYER, STEP))
    for files in (begun([layer]), begun([layer, step]), begun([layer, step], [NETWORK, BACK])):
        assert "[ ok ] Worked example: the layers keep" in check(files)[1]


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ("weights -=", "weights =-", "The step replaces the weights or the bias"),
        ("bias -=", "bias =", "The step replaces the weights or the bias"),
        (
            "for c in self.couches[::-1]",
            "self.couches = self.couches[::-1]\n        for c in self.couches",
            "The backward pass changes the order of the layers",
        ),
        (
            "for c in self.couches[::-1]",
            "self.couches.reverse()\n        for c in self.couches",
            "The backward pass changes the order of the layers",
        ),
    ],
)
def test_a_right_gradient_is_not_blamed_for_what_is_done_with_it(check, old, new, title):
    step, back = (text.replace(old, new) for text in (STEP, BACK))
    assert lead_of(check(begun([LAYER, step], [NETWORK, back, LOSS]))[1]).startswith(title)


def test_forgetting_both_transposes_is_a_failure_and_no_other_interface(check, checker):
    columns = mutant(reference_code(MLP), "forgot", UNTURNED)
    throughout = mutant(columns, "forgot", {ERROR: "gradient = y_pred - y_true"})
    for files in (begun([LAYER], [NETWORK.replace(".T", "")]), columns, throughout):
        passed, said = check(WITHOUT_TESTS | files)
        assert not passed
        assert lead_of(said).startswith("The network passes the samples to its layers without")
        assert "interface" not in said
    result = judged(checker.grader, throughout, ["forward", "backward"])
    assert (names(result), reasons(result)) == ({"transposes-forgotten"}, [])
    failed = {outcome.check for outcome in result.outcomes if outcome.status == "failed"}
    assert failed == {"network_shape", "example_output"}


def test_it_says_which_own_tests_pass_and_what_they_catch(check):
    tests = HEADER + (
        "def test_shape():\n"
        "    assert CoucheNeurones(3, 2).forward(np.ones((3, 5))).shape == (2, 5)\n"
        "def test_wrong():\n"
        "    assert CoucheNeurones(3, 2).forward(np.ones((3, 5))).shape == (5, 2)\n"
        "@pytest.mark.parametrize('n', [1, 2])\n"
        "def test_half(n):\n"
        "    assert CoucheNeurones(3, n).forward(np.ones((3, 1))).size == 1\n"
    )
    passed, said = check(WITHOUT_TESTS | {"test_forward.py": tests.encode()})
    assert passed
    assert "Tests that pass on your code: 1. Tests that fail: 2." in said
    assert "test_wrong (test_forward.py:5) does not pass" in said
    assert "test_half (test_forward.py:8) passes only in part" in said
    assert "notice a layer’s output of the wrong shape: test_shape (test_forward.py:3)" in said
    assert said.count("No test notices") == 4


def test_it_runs_the_tests_that_come_after_every_fault_is_caught(check):
    late = HEADER + "def test_late():\n    assert CoucheNeurones(3, 2).backward is None\n"
    said = check(
        WITHOUT_TESTS | {"test_forward.py": RIGHT["test_forward.py"], "z.py": late.encode()}
    )[1]
    assert "Tests that pass on your code: 6. Tests that fail: 1." in said
    assert said.count("Your tests notice") == 5
