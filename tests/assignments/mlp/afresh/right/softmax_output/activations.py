"""Each activation knows how to pull a gradient back through itself."""

import numpy as np


class Sigmoid:
    def value(self, z):
        return 1 / (1 + np.exp(-z))

    def pull(self, z, grad):
        s = self.value(z)
        return grad * s * (1 - s)


class Tanh:
    def value(self, z):
        return np.tanh(z)

    def pull(self, z, grad):
        return grad * (1 - np.tanh(z) ** 2)


class Relu:
    def value(self, z):
        return np.maximum(0.0, z)

    def pull(self, z, grad):
        return np.where(z > 0, grad, 0.0)


class Softmax:
    def value(self, z):
        e = np.exp(z - z.max(axis=0))
        return e / e.sum(axis=0)

    def pull(self, z, grad):
        p = self.value(z)
        return p * (grad - (grad * p).sum(axis=0))


BY_NAME = {"sigmoid": Sigmoid, "tanh": Tanh, "relu": Relu, "softmax": Softmax}
