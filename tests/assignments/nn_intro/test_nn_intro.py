"""Hand-ins that `grader validate nn-intro` does not try: other habits, and other mistakes."""

import re

import nbformat
import pytest

from grader.assignment import load_assignment
from grader.judge.mistakes import load_mistakes, mutant
from grader.paths import bundled
from grader.pipeline.catalogue import reference_code
from grader.pipeline.requirements import unmet
from grader.pipeline.submission import Grader
from grader.sandbox import prepare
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


def test_a_wrong_sigmoid_costs_only_the_example_in_forward(basics):
    result = judged(basics, changed({"np.exp(-z)": "np.exp(z)"}), frozenset({"forward"}))
    assert failed(result) == {"forward_example"}


def test_mistakes_in_three_parts_are_all_named(basics):
    names, mistakes = {"xor-is-or", "softmax-overflows", "bias-left-out"}, load_mistakes(INTRO)
    result = judged(basics, changed(*(mistakes[name].ways[0] for name in names)))
    assert {found.mistake for found in result.diagnoses} == names


@pytest.mark.parametrize("network", ["np.poly1d(y[:3])", "lambda x: x", "(1, 2, 3, [4, 5])", "y"])
def test_a_fit_that_is_no_network_earns_nothing(basics, network):
    way = {"W1, b1, solved[:-1, None], solved[-1:]": network}
    result = judged(basics, changed(way), frozenset({"curve"}))
    assert [outcome.credit for outcome in result.outcomes] == [0] * 4


def test_the_lectures_own_settings_earn_every_point_of_fashion(keras):
    way = {
        "descent, loss": "'sgd', loss",
        "batch_size=64": "batch_size=32",
        "layers.Input((28, 28))": "layers.Input(X_train.shape[1:])",
        "epochs=5)": "epochs=300)",
    }
    assert failed(judged(keras, changed(way), FASHION)) == set()


def test_the_test_labels_are_not_in_the_sandbox(keras):
    assert sorted(keras.sandbox.environment.data) == [
        "train-images-idx3-ubyte.gz",
        "train-labels-idx1-ubyte.gz",
    ]


def test_a_mean_taken_on_each_set_and_validation_on_training_images_are_noticed(keras):
    way = {
        "    cut = len": "    scaled -= scaled.mean()\n    scaled_test -= scaled_test.mean()\n"
        "    cut = len",
        "watched = (X_valid, y_valid)": "watched = (X_train, y_train)",
    }
    assert failed(judged(keras, changed(way), FASHION)) == {"same_scaling", "validation"}
