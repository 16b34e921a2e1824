"""The parts that need only NumPy, on inputs that change with each hand-in.

The gates' and the curve's outputs are computed here from the student's weights, so a function that
merely gives the right answers earns nothing.
"""

import numpy as np
from assignment.lab import curves
from assignment.lab.gates import answer_of

from grader.judge import Curve, check, expect, fail, msg, show


def logistic(z):
    return (1 + np.tanh(z / 2)) / 2


def probabilities(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def expect_function(student, rng, name, right):
    for shape in ((12,), (3, 4)):
        z = rng.permutation(np.linspace(-5, 5, 12) + rng.uniform(-0.3, 0.3, 12)).reshape(shape)
        # The notebook writes tanh with the sigmoid.
        got = student["lending.call"](name, z) if name == "tanh" else student[name](z)
        expect(got, name).close_to(right(z))


def expect_unit(student, inputs, weights, bias, answer):
    call = f"threshold_unit({inputs}, {weights}, {bias})"
    expect(answer_of(student, inputs, weights, bias), call).close_to(answer)


@check(part="gates", points=2, fr="Une unité accepte n’importe quel nombre d’entrées.")
def test_unit_any_size(student, rng):
    """A unit takes any number of inputs."""
    for size in (1, 3, 5):
        inputs, weights = rng.integers(1, 5, (2, size)).tolist()
        total = int(np.dot(inputs, weights))
        expect_unit(student, inputs, weights, 0.25 - total, 1)
        expect_unit(student, inputs, weights, -0.25 - total, 0)


@check(part="gates", points=2, fr="Une unité répond 1 quand sa somme vaut exactement 0.")
def test_unit_at_zero(student, rng):
    """A unit answers 1 when its sum is exactly 0."""
    weight = int(rng.integers(1, 9))
    expect_unit(student, [1, 1], [weight, -weight], 0, 1)
    expect_unit(student, [1, 1], [weight, -weight - 1], 0, 0)


@check(part="activations", points=2, fr="La sigmoïde agit sur chaque élément d’un tableau.")
def test_sigmoid(student, rng):
    """The sigmoid works on each element of an array."""
    expect_function(student, rng, "sigmoid", logistic)


@check(part="activations", points=2, fr="tanh agit sur chaque élément d’un tableau.")
def test_tanh(student, rng):
    """tanh works on each element of an array."""
    expect_function(student, rng, "tanh", np.tanh)


@check(part="activations", points=2, fr="ReLU agit sur chaque élément d’un tableau.")
def test_relu(student, rng):
    """ReLU works on each element of an array."""
    expect_function(student, rng, "relu", lambda z: z.clip(min=0))


@check(part="activations", points=3, fr="softmax transforme chaque ligne en probabilités.")
def test_softmax(student, rng):
    """softmax turns each row into probabilities."""
    for shape in ((1, 4), (3, 3), (5, 10)):
        scores = rng.normal(0, 2, shape)
        expect(student.softmax(scores), "softmax").close_to(probabilities(scores))


@check(part="activations", points=2, fr="softmax supporte les très grands scores.")
def test_softmax_large(student, rng):
    """softmax copes with very large scores."""
    # Alone, beside a row of small scores, and beside a small score in the same row.
    for levels in ([[1000]], [[-1000]], [[1000], [0]], [[1000, 1000, 0, 0, 0]]):
        scores = levels + rng.normal(0, 2, (len(levels), 5))
        expect(student.softmax(scores), "softmax").close_to(probabilities(scores))


def expect_forward(student, rng, examples, biased):
    X, W1, W2 = (rng.normal(size=shape) for shape in ((examples, 2), (2, 3), (3, 2)))
    # Of one sign, so that no draw lets the hidden units' errors cancel out.
    W2 = (0.5 + np.abs(W2) / 3) * [1, -1]
    b1, b2 = biased * rng.uniform(0.5, 1, 3), biased * rng.uniform(0.5, 1, 2)
    got = student["lending.call"]("forward", X, W1, b1, W2, b2)
    expect(got, "forward").close_to(logistic(logistic(X @ W1 + b1) @ W2 + b2))


@check(part="forward", points=5, fr="Chaque ligne de X donne sa propre ligne de sorties.")
def test_forward_batch(student, rng):
    """Each row of X gives its own row of outputs."""
    for examples in (2, 3, 7):
        expect_forward(student, rng, examples, biased=False)


@check(part="forward", points=5, fr="Chaque unité ajoute son biais avant la sigmoïde.")
def test_forward_biases(student, rng):
    """Each unit adds its bias before the sigmoid."""
    for _ in range(3):
        expect_forward(student, rng, 1, biased=True)


@check(
    part="curve", points=4, cpu=curves.CPU, fr="L’erreur diminue quand le réseau a plus d’unités."
)
def test_more_units(student):
    """The error falls as the network gets more units."""
    sizes = (1, 5, 50)
    errors = tuple(100 * curves.error_of(student, curves.CUBIC, size) for size in sizes)
    title, x_label, y_label = (msg(f"curve.plot.{name}") for name in ("title", "x", "y"))
    said = msg("curve.plot.description", one=errors[0], five=errors[1], fifty=errors[2])
    show(Curve(title, sizes, errors, x_label, y_label, said))
    # Training is luck too: five units may do no better than one, but fifty do.
    if errors[-1] > errors[0] / 2:
        fail(said)


@check(part="curve", points=4, cpu=curves.CPU, fr="Le réseau suit aussi une autre cubique.")
def test_another_cubic(student, rng):
    """The network follows another cubic too."""
    cubic = -np.multiply(curves.CUBIC, rng.uniform(0.9, 1.1, 4))
    curves.expect_close_fit(student, tuple(cubic))
