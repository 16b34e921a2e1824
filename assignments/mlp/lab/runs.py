"""Training runs that leave nothing to luck: fixed starting weights, and a rate in one scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from assignment.lab.example import scale_of
from assignment.lab.rig import Array, Weights, network_with, weights_of

from grader.judge import once

XOR_X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR_Y = np.array([[0.0], [1.0], [1.0], [0.0]])
# At a rate of 4, some faulty gradients find XOR by chance.
XOR_RATE, XOR_EPOCHS = 2.0, 600


@dataclass(frozen=True)
class Run:
    weights: Weights
    """As learned."""
    losses: Any
    """The student's `history["loss"]`, whatever it is."""


def starting_weights(seed: int) -> Weights:
    """For [2, 8, 1]. RandomState, because its stream is the same in every version of numpy."""
    uniform = np.random.RandomState(seed).uniform
    return [(uniform(-1, 1, shape), np.zeros((shape[0], 1))) for shape in ((8, 2), (1, 8))]


def train(student: Any, X: Array, y: Array, start: Weights, rate: float, epochs: int) -> Run:
    network, layers = network_with(student, start, rate=rate / scale_of(student, len(X)))
    network.fit(X, y, epochs=epochs, verbose=False)
    history = getattr(network, "history", None)
    losses = history.get("loss") if isinstance(history, dict) else None
    return Run(weights_of(layers, start), losses)


@once
def xor_run(student: Any) -> Run:
    return train(student, XOR_X, XOR_Y, starting_weights(0), XOR_RATE, XOR_EPOCHS)


def short_history(student: Any) -> dict[str, Any]:
    """What `history` holds under each name after 3 epochs with validation data."""
    network = student.PerceptronMultiCouches([2, 3, 1])
    network.fit(XOR_X, XOR_Y, X_val=XOR_X[::-1], y_val=XOR_Y[::-1], epochs=3, verbose=False)
    history = network.history
    names = ("loss", "accuracy", "val_loss", "val_accuracy")
    return {name: history.get(name, []) if isinstance(history, dict) else None for name in names}
