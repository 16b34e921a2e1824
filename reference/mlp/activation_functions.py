"""Activation functions, and their derivatives with respect to the pre-activation z."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

NAMES = ("heaviside", "sigmoid", "tanh", "relu", "leaky_relu")


def sigmoid(z: Array) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ), written with tanh so that a large |z| cannot overflow."""
    return 0.5 * (1.0 + np.tanh(0.5 * z))


class ActivationFunction:
    """A function f, chosen by name. `alpha` is the slope of leaky_relu below zero."""

    def __init__(self, name: str, alpha: float = 0.01) -> None:
        self.name = name.lower()
        self.alpha = alpha
        if self.name not in NAMES:
            raise ValueError(f"unknown activation {name!r}: choose one of {', '.join(NAMES)}")

    def apply(self, z: Array) -> Array:
        """a = f(z), element by element. This lab uses sigmoid, tanh and relu."""
        if self.name == "heaviside":
            return np.where(z >= 0, 1.0, 0.0)
        if self.name == "leaky_relu":
            return np.where(z > 0, z, self.alpha * z)
        if self.name == "sigmoid":
            return sigmoid(z)
        if self.name == "tanh":
            return np.tanh(z)
        return np.maximum(0.0, z)  # relu

    def derivative(self, z: Array) -> Array:
        """f′(z), element by element. The argument is z, not the activation f(z)."""
        if self.name == "heaviside":
            # A step is flat on both sides, which is why gradient descent cannot train it.
            return np.zeros(np.shape(z))
        if self.name == "leaky_relu":
            return np.where(z > 0, 1.0, self.alpha)
        if self.name == "sigmoid":
            s = sigmoid(z)
            return s * (1.0 - s)
        if self.name == "tanh":
            return 1.0 - np.tanh(z) ** 2
        return np.where(z > 0, 1.0, 0.0)  # relu
