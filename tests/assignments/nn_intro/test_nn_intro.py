"""Hand-ins that `grader validate nn-intro` does not try: other habits, and other mistakes."""

import re

import nbformat
import pytest

from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.pipeline.catalogue import reference_code
from grader.pipeline.requirements import unmet
from grader.pipeline.submission import Grader
from grader.sandbox import prepare
from grader.support.paths import bundled
from tests.support.assignments import judged
from tests.support.needs import lacking, require

INTRO = load_assignment("nn-intro")
BASICS = INTRO.without(["fashion"])
FASHION = frozenset({"fashion"})


@pytest.fixture(scope="module")
def basics():
    with Grader(BASICS, prepare("none", BASICS.sandbox, BASICS.folder)) as grader:
        yield grader


@pytest.fixture(scope="module")
def keras():
    require("docker")
    if unmet(INTRO, "docker"):
        lacking("the images of Fashion-MNIST")
    with Grader(INTRO, prepare("docker", INTRO.sandbox, INTRO.folder)) as grader:
        yield grader


def changed(*ways):
    files = reference_code(INTRO)
    for way in ways:
        files = mutant(files, "test", way)
    return files


def failed(result):
    return {outcome.check for outcome in result.outcomes if outcome.status != "passed"}


def test_the_starter_is_a_valid_notebook_that_earns_nothing_and_needs_no_review(basics):
    nbformat.validate(nbformat.reads(INTRO.starter["nn_intro.ipynb"].decode(), 4))
    result = judged(basics, INTRO.starter)
    assert not any(outcome.credit for outcome in result.outcomes)
    assert result.findings.reviews == ()


def test_the_engine_holds_nothing_of_either_assignment():
    words = re.compile(
        r"(?i)(?<!\.)keras|tensorflow|mnist|sigmoid|softmax|perceptron|neuron|couche"
    )
    files = list(bundled("grader").rglob("*.py"))
    assert len(files) > 100
    assert [file for file in files if words.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "gate", ["(1, 1, -2)", "(np.array([[3], [4]]), np.array([-6.5]))", "np.array([1, 1, -1.1])"]
)
def test_a_gate_passes_in_any_container(basics, gate):
    assert failed(judged(basics, changed({"([1, 1], -1.5)": gate}))) == set()


@pytest.mark.parametrize(
    "xor",
    ["'0110'", "lambda a, b: a ^ b", "AND", "([], AND)", "([OR], AND)", "[]", "{0: 1}", "np.nan"],
)
def test_what_is_no_network_fails_xor_alone(basics, xor):
    assert failed(judged(basics, changed({"([OR, NAND], AND)": xor}))) == {"xor"}


def test_a_unit_that_is_silent_at_zero_is_not_charged_again_in_gates_made_for_it(basics):
    ways = {"total >= 0": "total > 0", "([1, 1], -1.5)": "([1, 1], -1)"}
    result = judged(basics, changed(ways))
    assert failed(result) == {"unit_at_zero"}
    assert [found.mistake for found in result.diagnoses] == ["silent-at-zero"]


def test_a_gate_whose_sum_is_zero_on_paper_is_not_failed_by_rounding(basics):
    assert failed(judged(basics, changed({"([1, 1], -1.5)": "([0.7, 0.1], -0.8)"}))) == set()


@pytest.mark.parametrize(
    ("slip", "named"), [("np.exp(z)", ["sigmoid-mirrored"]), ("np.exp(-float(z))", [])]
)
def test_a_wrong_sigmoid_costs_nothing_in_what_is_built_on_it(basics, slip, named):
    way = {"np.exp(-z)": slip, "return np.tanh(z)": "return 2 * sigmoid(2 * z) - 1"}
    result = judged(basics, changed(way))
    assert failed(result) == {"sigmoid_example", "sigmoid"}
    assert [found.mistake for found in result.diagnoses] == named


def test_a_wrong_relu_costs_nothing_in_the_curve(basics):
    way = {"np.maximum(0, z)": "max(0, z)", "    return W1, b1,": "    relu(X)\n    return W1, b1,"}
    assert failed(judged(basics, changed(way))) == {"relu_example", "relu"}


def test_a_wrong_sigmoid_does_not_excuse_a_wrong_forward_pass(basics):
    way = {"np.exp(-z)": "np.exp(z)", "sigmoid(X @ W1 + b1)": "sigmoid(X @ W1)"}
    assert failed(judged(basics, changed(way))) == {"sigmoid_example", "sigmoid", "forward_biases"}


def test_the_examples_outputs_copied_into_forward_earn_nothing(basics):
    way = {"sigmoid(hidden @ W2 + b2)": "np.array([[0.6593, 0.307]])"}
    assert {"forward_example", "forward_batch"} <= failed(judged(basics, changed(way)))


@pytest.mark.parametrize("gate", ["([1, 1], -1)", "([1, 1], -0.5)", "([1, 1], 2)"])
def test_a_wrong_gate_costs_nothing_in_an_xor_that_is_built_rightly_from_it(basics, gate):
    way = {"([1, 1], -1.5)": gate}
    assert failed(judged(basics, changed(way))) == {"and"}
    wrongly = {"([OR, NAND], AND)": "([OR, OR], AND)"}
    assert failed(judged(basics, changed(way, wrongly))) == {"and", "xor"}


def test_mistakes_in_three_parts_are_all_named(basics):
    names, mistakes = {"xor-is-or", "softmax-overflows", "bias-left-out"}, load_mistakes(INTRO)
    result = judged(basics, changed(*(mistakes[name].ways[0] for name in names)))
    assert {found.mistake for found in result.diagnoses} == names


@pytest.mark.parametrize("network", ["np.poly1d(y[:3])", "lambda x: x", "(1, 2, 3, [4, 5])", "y"])
def test_a_fit_that_is_no_network_earns_nothing(basics, network):
    way = {"W1, b1, solved[:-1, None], solved[-1:]": network}
    result = judged(basics, changed(way), frozenset({"curve"}))
    assert [outcome.credit for outcome in result.outcomes] == [0] * 4


@pytest.mark.slow
def test_the_lectures_own_settings_earn_every_point_of_fashion(keras):
    way = {
        "descent, loss": "'sgd', loss",
        "batch_size=64": "batch_size=32",
        "layers.Input((28, 28))": "layers.Input(X_train.shape[1:])",
        "epochs=5)": "epochs=300)",
    }
    assert failed(judged(keras, changed(way), FASHION)) == set()


@pytest.mark.slow
def test_the_test_labels_are_not_in_the_sandbox(keras):
    assert sorted(keras.sandbox.environment.data) == [
        "train-images-idx3-ubyte.gz",
        "train-labels-idx1-ubyte.gz",
    ]


@pytest.mark.slow
def test_a_mean_taken_on_each_set_and_validation_on_training_images_are_noticed(keras):
    way = {
        "    cut = len": "    scaled -= scaled.mean()\n    scaled_test -= scaled_test.mean()\n"
        "    cut = len",
        "watched = (X_valid, y_valid)": "watched = (X_train, y_train)",
    }
    assert failed(judged(keras, changed(way), FASHION)) == {"same_scaling", "validation"}


@pytest.mark.slow
def test_sets_returned_in_another_order_are_told_the_right_one(keras):
    way = {"y_full[:cut], scaled[cut:]": "scaled[cut:], y_full[:cut]"}
    first = judged(keras, changed(way), FASHION).outcomes[0]
    assert "X_train, y_train, X_valid" in first.raised.text
