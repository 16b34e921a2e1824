import numpy as np


class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.name, self.alpha = name, alpha

    def apply(self, z):
        match self.name:
            case "sigmoid":
                return 1 / (1 + np.exp(-z))
            case "tanh":
                return np.tanh(z)
            case "relu":
                return np.clip(z, 0, None)
            case _:
                return z

    def derivative(self, z):
        match self.name:
            case "sigmoid":
                return np.exp(-z) / (1 + np.exp(-z)) ** 2
            case "tanh":
                return 1 - np.square(np.tanh(z))
            case "relu":
                return np.heaviside(z, 0)
            case _:
                return np.ones(z.shape)
