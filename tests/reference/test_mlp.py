"""The reference solution against sources that owe it nothing, and its report against its code."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier

FOLDER = Path(__file__).parents[2] / "reference" / "mlp"
CLASSES = {
    "activation_functions": "ActivationFunction",
    "couche": "CoucheNeurones",
    "perceptron_multicouches": "PerceptronMultiCouches",
    "perceptron_simple": "PerceptronSimple",
}
ACTIVATIONS = ["sigmoid", "tanh", "relu"]
CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


@pytest.fixture
def lab(monkeypatch):
    """The reference's classes. Its modules have the names that students' have, so none is kept."""
    monkeypatch.syspath_prepend(FOLDER)
    for module in CLASSES:
        monkeypatch.delitem(sys.modules, module, raising=False)
    yield SimpleNamespace(
        **{name: getattr(importlib.import_module(module), name) for module, name in CLASSES.items()}
    )
    for module in CLASSES:
        del sys.modules[module]


@pytest.fixture
def hand_in(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "mlp", ignore=shutil.ignore_patterns("__pycache__"))


def python(folder, *arguments):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def random_case(lab, activation):
    rng = np.random.default_rng(0)
    network = lab.PerceptronMultiCouches([4, 6, 5, 2], learning_rate=0.8, activation=activation)
    for layer in network.couches:
        layer.weights = rng.normal(0, 0.7, layer.weights.shape)
        layer.bias = rng.normal(0, 0.5, layer.bias.shape)
    return network, rng.normal(size=(7, 4)), rng.integers(2, size=(7, 2))


def parameters(network):
    return [values for layer in network.couches for values in (layer.weights, layer.bias)]


def test_one_step_gives_every_number_of_the_worked_example(lab):
    network = lab.PerceptronMultiCouches([2, 2, 1], learning_rate=1.0)
    hidden, output = network.couches
    hidden.weights, hidden.bias = np.array([[0.2, 0.4], [0.6, 0.3]]), np.array([[0.1], [0.2]])
    output.weights, output.bias = np.array([[0.7, 0.5]]), np.array([[0.15]])
    before = [values.copy() for values in parameters(network)]

    network.train_epoch(np.array([[0.5, 0.8]]), np.array([[0.9]]))

    assert_allclose(hidden.last_z, [[0.52], [0.74]])
    assert_allclose(hidden.last_activation, [[0.62714777], [0.67699586]])
    assert_allclose(output.last_z, [[0.92750136]])
    assert_allclose(output.last_activation, [[0.71656809]])
    gradients = [
        [[-0.00304899, -0.00487838], [-0.00203664, -0.00325863]],
        [[-0.00609798], [-0.00407329]],
        [[-0.02336420, -0.02522128]],
        [[-0.03725470]],
    ]
    for old, new, gradient in zip(before, parameters(network), gradients, strict=True):
        assert_allclose(old - new, gradient, atol=1e-8)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_step_agrees_with_finite_differences_in_random_directions(lab, activation):
    trained, X, y = random_case(lab, activation)
    trained.train_epoch(X, y)
    network, _, _ = random_case(lab, activation)
    rng = np.random.default_rng(1)
    for values, stepped in zip(parameters(network), parameters(trained), strict=True):
        start, nudge = values.copy(), 1e-6 * rng.normal(size=values.shape)
        losses = []
        for moved in (start + nudge, start - nudge, start):
            values[:] = moved
            losses.append(0.5 * np.sum((network.forward(X) - y) ** 2))
        predicted = np.sum(nudge * (start - stepped)) / 0.8
        assert_allclose(predicted, (losses[0] - losses[1]) / 2, rtol=1e-5)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_outputs_and_step_match_scikit_learn_with_the_same_weights(lab, activation):
    network, X, y = random_case(lab, activation)
    peer = MLPClassifier(
        (6, 5),
        activation="logistic" if activation == "sigmoid" else activation,
        solver="sgd",
        learning_rate_init=0.8,
        momentum=0,
        alpha=0,
        random_state=0,
    ).partial_fit(X, y, classes=[0, 1])
    for layer, weights, bias in zip(network.couches, peer.coefs_, peer.intercepts_, strict=True):
        weights[:], bias[:] = layer.weights.T, layer.bias.ravel()
    a = network.forward(X)
    assert_allclose(a, peer.predict_proba(X))

    # scikit-learn descends the mean cross-entropy, so the layers are given that gradient.
    gradient = ((a - y) / (a * (1 - a)) / len(X)).T
    for layer in reversed(network.couches):
        gradient = layer.backward(gradient)
    peer.partial_fit(X, y)
    for layer, weights, bias in zip(network.couches, peer.coefs_, peer.intercepts_, strict=True):
        assert_allclose(layer.weights, weights.T)
        assert_allclose(layer.bias.ravel(), bias)


def test_weights_fill_xaviers_interval_and_biases_start_at_zero(lab):
    layer = lab.CoucheNeurones(100, 50)
    assert_allclose([layer.weights.min(), layer.weights.max()], [-0.2, 0.2], atol=0.005)
    assert np.array_equal(layer.bias, np.zeros((50, 1)))


def test_loss_is_the_mean_square_and_accuracy_cuts_at_one_half(lab):
    network = lab.PerceptronMultiCouches([2, 1])
    y, outputs = np.array([[1], [0], [1], [0]]), np.array([[0.6], [0.4], [0.2], [0.0]])
    assert network.compute_loss(y, outputs) == pytest.approx(0.24)
    assert network.compute_accuracy(y, outputs) == 0.75


def test_fit_notes_training_and_validation_at_every_epoch(lab):
    network, X, y = random_case(lab, "sigmoid")
    first = network.compute_loss(y, network.predict(X))
    network.fit(X, y, X[:3], y[:3], epochs=20, verbose=False)
    assert [len(curve) for curve in network.history.values()] == [20] * 4
    assert network.history["loss"][-1] < network.history["loss"][0] == first
    assert network.history["val_loss"][-1] == network.compute_loss(y[:3], network.predict(X[:3]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("heaviside", [0, 1, 1]),
        ("sigmoid", [0.11920292, 0.5, 0.73105858]),
        ("tanh", [-0.96402758, 0, 0.76159416]),
        ("relu", [0, 0, 1]),
        ("leaky_relu", [-0.2, 0, 1]),
    ],
)
def test_an_activation_has_its_known_values_and_their_slope(lab, name, expected):
    f = lab.ActivationFunction(name, alpha=0.1)
    assert_allclose(f.apply(np.array([-2.0, 0.0, 1.0])), expected)
    z = np.array([-2.0, -0.3, 0.4, 3.0])
    assert_allclose(f.derivative(z), (f.apply(z + 1e-6) - f.apply(z - 1e-6)) / 2e-6, atol=1e-8)


def test_the_sigmoid_does_not_overflow(lab):
    with np.errstate(over="raise"):
        assert_allclose(lab.ActivationFunction("sigmoid").apply(np.array([-1e4, 1e4])), [0, 1])


def test_an_unknown_activation_is_refused_by_name(lab):
    with pytest.raises(ValueError, match="swish"):
        lab.ActivationFunction("swish")


def test_the_simple_perceptron_finds_the_line_that_scikit_learn_finds(lab):
    X = np.random.default_rng(0).normal(size=(30, 3))
    y = np.sign(X @ [1.0, -2.0, 0.5] + 0.5)
    ours = lab.PerceptronSimple(0.1)
    ours.fit(X, y, max_epochs=100)
    peer = Perceptron(eta0=0.1, shuffle=False, max_iter=100, tol=None).fit(X, y)
    assert_allclose([*ours.weights, ours.bias], [*peer.coef_[0], *peer.intercept_], atol=1e-12)
    assert ours.score(X, y) == 1


def test_the_simple_perceptron_cannot_learn_xor(lab):
    perceptron, y = lab.PerceptronSimple(), np.array([-1, 1, 1, -1])
    perceptron.fit(CORNERS, y)
    assert perceptron.score(CORNERS, y) <= 0.75


def test_the_hand_ins_own_tests_pass(hand_in):
    run = python(hand_in, "-m", "pytest")
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        pytest.param("couche.py", " @ X + self.bias", " @ X", id="no bias"),
        pytest.param("couche.py", "self.activation_func.apply(z)", "z", id="no activation"),
        pytest.param("perceptron_multicouches.py", "return a.T", "return a", id="wrong shape"),
        pytest.param(
            "perceptron_multicouches.py", "in self.couches:", "in self.couches[:-1]:", id="no layer"
        ),
    ],
)
def test_the_hand_ins_own_tests_catch_a_faulty_forward_pass(hand_in, file, right, wrong):
    source = hand_in / file
    source.write_text(source.read_text("utf-8").replace(right, wrong), "utf-8")
    run = python(hand_in, "-m", "pytest", "-x", "test_forward.py")
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout


@pytest.mark.slow
def test_one_command_makes_the_reports_tables_and_figures_again(hand_in):
    report = hand_in / "REPORT.md"
    published = report.read_text("utf-8")
    lines = published.splitlines(keepends=True)
    blanked = (line.replace("0", "?") if line.startswith("|") else line for line in lines)
    report.write_text("".join(blanked), "utf-8")
    shutil.rmtree(hand_in / "figures")

    run = python(hand_in, "experiments.py")

    assert run.returncode == 0, run.stderr
    assert report.read_text("utf-8") == published
    made = {figure.name for figure in (hand_in / "figures").iterdir()}
    assert made == {figure.name for figure in (FOLDER / "figures").iterdir()}
    assert all(f"(figures/{name})" in published for name in made)
