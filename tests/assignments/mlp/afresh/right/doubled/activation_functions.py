import numpy as np


class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.alpha = alpha
        self.f = getattr(self, name)
        self.df = getattr(self, "d_" + name)

    def __call__(self, z):
        return self.f(z)

    def derivative(self, z):
        return self.df(z)

    def sigmoid(self, z):
        return 1 / (1 + np.exp(-np.clip(z, -60, 60)))

    def d_sigmoid(self, z):
        s = self.sigmoid(z)
        return s - s * s

    def tanh(self, z):
        return np.tanh(z)

    def d_tanh(self, z):
        t = self.tanh(z)
        return 1 - t * t

    def relu(self, z):
        return np.where(z < 0, 0.0, z)

    def d_relu(self, z):
        return np.where(z <= 0, 0.0, 1.0)
