import numpy as np


class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.name, self.alpha = name, alpha

    def apply(self, z):
        if self.name == "sigmoid":
            # sinon exp déborde
            return 1.0 / (1.0 + np.exp(-np.clip(z, -500, 500)))
        if self.name == "tanh":
            return np.tanh(z)
        if self.name == "relu":
            return np.maximum(z, 0.0)
        if self.name == "leaky_relu":
            return np.maximum(z, self.alpha * z)
        if self.name == "heaviside":
            return (z >= 0).astype(float)
        return z

    def derivative(self, z):
        if self.name == "sigmoid":
            return self.apply(z) * (1.0 - self.apply(z))
        if self.name == "tanh":
            return 1.0 - self.apply(z) ** 2
        if self.name == "relu":
            return (z > 0).astype(float)
        if self.name == "leaky_relu":
            return np.where(z > 0, 1.0, self.alpha)
        if self.name == "heaviside":
            return np.zeros_like(z)
        return np.ones_like(z)
