"""The common workload's 30 checks: 14 forward, 14 backward, and 2 trainings on XOR.

Every system is given this file, so it needs numpy alone. `student` has the two classes.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]
Weights = list[tuple[Array, Array]]

RATE = 0.5
EPOCHS = 1000
LAYERS = [(1, 1, 1), (2, 3, 1), (3, 4, 5), (4, 1, 8), (5, 5, 5), (8, 3, 16), (16, 8, 32)]
"""Inputs, neurons and samples."""
NETWORKS = [[2, 1], [2, 2, 1], [2, 4, 1], [3, 5, 2], [4, 8, 3], [2, 3, 3, 1], [5, 8, 6, 4, 2]]


def sigmoid(z: Array) -> Array:
    a: Array = 1 / (1 + np.exp(-z))
    return a


def same(got: Any, expected: Array) -> bool:
    return np.shape(got) == expected.shape and bool(np.abs(got - expected).max() < 1e-9)


def layer_of(student: Any, rng: Generator, inputs: int, neurons: int) -> tuple[Any, Array, Array]:
    layer = student.CoucheNeurones(inputs, neurons, "sigmoid", RATE)
    layer.weights = w = rng.normal(size=(neurons, inputs))
    layer.bias = b = rng.normal(size=(neurons, 1))
    return layer, w.copy(), b.copy()


def network_of(student: Any, rng: Generator, sizes: list[int], hidden: str) -> tuple[Any, Weights]:
    network = student.PerceptronMultiCouches(sizes, RATE, hidden)
    weights = [(rng.normal(size=(m, n)), rng.normal(size=(m, 1))) for n, m in pairwise(sizes)]
    for layer, (w, b) in zip(network.couches, weights, strict=True):
        layer.weights, layer.bias = w.copy(), b.copy()
    return network, weights


def activations(weights: Weights, x: Array) -> list[Array]:
    found = [x.T]
    for w, b in weights:
        found.append(sigmoid(w @ found[-1] + b))
    return found


def layer_forward(shape: tuple[int, int, int], student: Any, rng: Generator) -> None:
    inputs, neurons, samples = shape
    layer, w, b = layer_of(student, rng, inputs, neurons)
    x = rng.normal(size=(inputs, samples))
    assert same(layer.forward(x), sigmoid(w @ x + b))


def network_forward(sizes: list[int], student: Any, rng: Generator) -> None:
    network, weights = network_of(student, rng, sizes, "sigmoid")
    x = rng.normal(size=(6, sizes[0]))
    assert same(network.forward(x), activations(weights, x)[-1].T)


def layer_backward(shape: tuple[int, int, int], student: Any, rng: Generator) -> None:
    inputs, neurons, samples = shape
    layer, w, b = layer_of(student, rng, inputs, neurons)
    x, gradient = rng.normal(size=(inputs, samples)), rng.normal(size=(neurons, samples))
    a = sigmoid(w @ x + b)
    delta = gradient * a * (1 - a)
    layer.forward(x)
    assert same(layer.backward(gradient), w.T @ delta)
    assert same(layer.weights, w - RATE * delta @ x.T)
    assert same(layer.bias, b - RATE * delta.sum(axis=1, keepdims=True))


def network_backward(sizes: list[int], student: Any, rng: Generator) -> None:
    network, weights = network_of(student, rng, sizes, "sigmoid")
    x, y = rng.normal(size=(6, sizes[0])), rng.random((6, sizes[-1]))
    network.backward(x, y, network.forward(x))
    a = activations(weights, x)
    gradient = a[-1] - y.T
    for n, layer in reversed(list(enumerate(network.couches))):
        delta = gradient * a[n + 1] * (1 - a[n + 1])
        assert same(layer.weights, weights[n][0] - RATE * delta @ a[n].T)
        gradient = weights[n][0].T @ delta


def xor(sizes: list[int], student: Any, rng: Generator) -> None:
    # From a fixed start, since some starts end in a local minimum.
    network, _ = network_of(student, np.random.default_rng(0), sizes, "tanh")
    x, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
    network.fit(x, y, epochs=EPOCHS, verbose=False)
    assert np.abs(network.predict(x) - y).max() < 0.2


def numbered(name: str, check: Callable[..., None], cases: list[Any]) -> dict[str, Any]:
    return {f"{name}_{n}": partial(check, case) for n, case in enumerate(cases, 1)}


CHECKS: dict[str, Callable[[Any, Generator], None]] = {
    **numbered("forward_layer", layer_forward, LAYERS),
    **numbered("forward_network", network_forward, NETWORKS),
    **numbered("backward_layer", layer_backward, LAYERS),
    **numbered("backward_network", network_backward, NETWORKS),
    **numbered("xor", xor, [[2, 4, 1], [2, 8, 1]]),
}
"""A name starts with the check's part."""


class Names:
    """A namespace, such as a notebook's, as a `student`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


def run(name: str, names: dict[str, Any]) -> None:
    """For the systems that run checks in the student's own process."""
    CHECKS[name](Names(names), np.random.default_rng())
