"""Has the student fit a cubic, and measures the network that comes back."""

from typing import Any

import numpy as np
from assignment.lab.gates import flat

from grader.judge import Remote, fail, msg, once

Cubic = tuple[float, ...]
"""Coefficients, from the highest power down."""
Weights = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

CUBIC = (2, 4, -5, 1)
CPU = 90
"""scikit-learn may take thousands of epochs."""
GOOD_ENOUGH = 0.15


def points(cubic: Cubic, count: int) -> tuple[np.ndarray, np.ndarray]:
    X = np.random.default_rng(0).uniform(-4, 2, (count, 1))
    return X, np.polyval(cubic, X[:, 0])


def weights_of(network: Any) -> Weights:
    """Slopes, biases, output weights and output bias, each as a flat array."""
    if isinstance(network, Remote) and hasattr(network, "coefs_"):
        if (activation := network.activation) != "relu":
            fail(msg("curve.activation", got=str(activation)[:20]))
        layers = zip(network.coefs_, network.intercepts_, strict=False)
        network = [array for layer in layers for array in layer]
    if not isinstance(network, list | tuple) or len(network) != 4:
        fail(msg("curve.form"))
    W1, b1, W2, b2 = (np.array(flat(array)) for array in network)
    if not len(W1) == len(b1) == len(W2) or len(b2) != 1:
        fail(msg("curve.form"))
    return W1, b1, W2, b2


@once
def fitted(student: Any, cubic: Cubic, n_hidden: int, count: int = 900) -> Weights:
    return weights_of(student["lending.call"]("fit_curve", *points(cubic, count), n_hidden))


def error_of(student: Any, cubic: Cubic, n_hidden: int) -> float:
    """On other points than those given, as a share of the curve's standard deviation."""
    W1, b1, W2, b2 = fitted(student, cubic, n_hidden)
    x = np.linspace(-3.95, 1.95, 200)
    target = np.polyval(cubic, x)
    with np.errstate(all="ignore"):
        sums = np.outer(x, W1) + b1
        errors = (sums * (sums > 0)) @ W2 + b2 - target
        return float(np.nan_to_num(np.sqrt(np.mean(errors**2)) / target.std(), nan=1e9, posinf=1e9))


def expect_close_fit(student: Any, cubic: Cubic) -> None:
    if (error := error_of(student, cubic, 50)) > GOOD_ENOUGH:
        fail(msg("curve.too-far", error=round(100 * error, 1), most=round(100 * GOOD_ENOUGH)))
