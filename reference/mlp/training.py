"""Seeded ways to start, train and score the two kinds of perceptron."""

from collections.abc import Sequence

import numpy as np
from perceptron_multicouches import PerceptronMultiCouches
from perceptron_simple import PerceptronSimple
from problems import Problem, Samples, xor

INITIALISATIONS = ("Xavier", "He", "Tiny", "Zero")


def train_xor(architecture: Sequence[int], start: str, seed: int) -> PerceptronMultiCouches:
    """Sigmoid units, a rate of 0.5 and 1,000 epochs, from one of the `INITIALISATIONS`."""
    np.random.seed(seed)
    network = PerceptronMultiCouches(architecture, learning_rate=0.5)
    if start != "Xavier":
        for layer in network.couches:
            n_neurons, n_input = layer.weights.shape
            deviation = {"He": np.sqrt(2 / n_input), "Tiny": 0.01, "Zero": 0.0}[start]
            layer.weights = deviation * np.random.randn(n_neurons, n_input)
    X, y = xor()
    network.fit(X, y, epochs=1000, verbose=False)
    return network


def train(
    problem: Problem,
    hidden: Sequence[int],
    epochs: int,
    seed: int = 0,
    rate: float = 1.0,
    decay: float = 0.0,
) -> PerceptronMultiCouches:
    """Train tanh layers of the sizes `hidden`. `decay` is the λ of an L2 penalty ½λ‖W‖²."""
    X, y = problem.train
    np.random.seed(seed)
    # `backward` sums over the samples, and `rate` is meant for their mean.
    network = PerceptronMultiCouches([X.shape[1], *hidden, 1], rate / len(X), "tanh")
    for _ in range(epochs):
        for layer in network.couches:
            layer.weights *= 1 - rate * decay  # the penalty's gradient is λW
        network.fit(X, y, *problem.validation, epochs=1, verbose=False)
    return network


def train_simple(samples: Samples) -> PerceptronSimple:
    perceptron = PerceptronSimple()
    perceptron.fit(samples.X, 2 * samples.y - 1)
    return perceptron


def accuracy(model: PerceptronMultiCouches | PerceptronSimple, samples: Samples) -> float:
    if isinstance(model, PerceptronSimple):
        return model.score(samples.X, 2 * samples.y - 1)
    return model.compute_accuracy(samples.y, model.predict(samples.X))
