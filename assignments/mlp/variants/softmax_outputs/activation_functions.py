import numpy as np


class ActivationFunction:
    """forward(z) donne a ; backward(z, g) ramène le gradient g de a vers z."""

    def __init__(self, name):
        self.name = name

    def forward(self, z):
        if self.name == "softmax":
            expo = np.exp(z - z.max(axis=0))
            return expo / expo.sum(axis=0)
        if self.name == "sigmoid":
            return 1.0 / (np.exp(-z) + 1.0)
        if self.name == "tanh":
            return np.tanh(z)
        if self.name == "relu":
            return z.clip(min=0)
        raise KeyError(self.name)

    def backward(self, z, g):
        p = self.forward(z)
        if self.name == "softmax":
            # jacobienne complète : chaque sortie dépend de tous les z
            return p * (g - (g * p).sum(axis=0))
        if self.name == "sigmoid":
            return g * p * (1.0 - p)
        if self.name == "tanh":
            return g - g * p**2
        return np.where(z > 0, g, 0.0)
