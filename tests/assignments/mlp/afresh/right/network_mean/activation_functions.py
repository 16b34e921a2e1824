import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


FUNCTIONS = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": lambda z: z * (z > 0),
}
SLOPES = {
    "sigmoid": lambda z: sigmoid(z) * (1 - sigmoid(z)),
    "tanh": lambda z: 1 / np.cosh(z) ** 2,
    "relu": lambda z: 1.0 * (z > 0),
}


class ActivationFunction:
    def __init__(self, name):
        self.name = name

    def activate(self, z):
        return FUNCTIONS.get(self.name, lambda v: v)(z)

    def grad(self, z):
        return SLOPES.get(self.name, np.ones_like)(z)
