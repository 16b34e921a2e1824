"""Les fonctions d’activation, et leurs dérivées par rapport à la pré-activation z."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

NAMES = ("heaviside", "sigmoid", "tanh", "relu", "leaky_relu")


def sigmoid(z: Array) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ), écrite avec tanh pour qu’un grand |z| ne déborde pas."""
    return 0.5 * (1.0 + np.tanh(0.5 * z))


class ActivationFunction:
    """Une fonction f, choisie par son nom. `alpha` est la pente de leaky_relu sous zéro."""

    def __init__(self, name: str, alpha: float = 0.01) -> None:
        self.name = name.lower()
        self.alpha = alpha
        if self.name not in NAMES:
            raise ValueError(f"activation {name!r} inconnue : choisissez parmi {', '.join(NAMES)}")

    def apply(self, z: Array) -> Array:
        """a = f(z), terme à terme. Ce TP utilise sigmoid, tanh et relu."""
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
        """f′(z), terme à terme. L’argument est z, et non l’activation f(z)."""
        if self.name == "heaviside":
            # Un échelon est plat des deux côtés : la descente de gradient n’en tire rien.
            return np.zeros(np.shape(z))
        if self.name == "leaky_relu":
            return np.where(z > 0, 1.0, self.alpha)
        if self.name == "sigmoid":
            s = sigmoid(z)
            return s * (1.0 - s)
        if self.name == "tanh":
            return 1.0 - np.tanh(z) ** 2
        return np.where(z > 0, 1.0, 0.0)  # relu
