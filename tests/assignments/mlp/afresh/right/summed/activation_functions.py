import numpy as np


class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.name = name.lower()
        self.alpha = alpha

    def apply(self, z):
        if self.name == "heaviside":
            return np.where(z >= 0, 1.0, 0.0)
        if self.name == "sigmoid":
            return 1 / (1 + np.exp(-z))
        if self.name == "tanh":
            return np.tanh(z)
        if self.name == "relu":
            return np.maximum(0, z)
        if self.name == "leaky_relu":
            return np.where(z > 0, z, self.alpha * z)
        raise ValueError("je ne connais pas " + self.name)

    def derivative(self, z):
        if self.name == "heaviside":
            return np.zeros_like(z)
        if self.name == "sigmoid":
            s = self.apply(z)
            return s * (1 - s)
        if self.name == "tanh":
            return 1 - np.tanh(z) ** 2
        if self.name == "relu":
            return np.where(z > 0, 1.0, 0.0)
        return np.where(z > 0, 1.0, self.alpha)
