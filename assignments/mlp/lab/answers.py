"""Small tools for writing probes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from assignment.lab.rig import Array, Weights

from grader.judge import Answer, close, msg

ACTIVATIONS = ("sigmoid", "tanh", "relu")


def one(value: float) -> Array:
    return np.array([[value]])


def narrow(*weights: float) -> Weights:
    """One neuron in each layer, and no bias."""
    return [(one(weight), one(0.0)) for weight in weights]


def floats(values: Any) -> tuple[float, ...]:
    return tuple(float(value) for value in np.ravel(values))


def answer(value: str | tuple[float, ...], evidence: str, **args: Any) -> Answer:
    return Answer(value, msg(f"evidence.{evidence}", **args))


def label(value: float, choices: Mapping[str, float | list[float]]) -> str:
    """The first choice within 2 % of the value, or else the value itself, to group like cases."""
    for name, numbers in choices.items():
        if any(close(value, number, 0.02, 1e-9) for number in np.ravel(numbers)):
            return name
    return f"{value:.2g}"
