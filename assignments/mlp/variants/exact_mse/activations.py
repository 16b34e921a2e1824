import numpy as np


class Sigmoid:
    def __call__(self, z):
        return np.exp(-np.logaddexp(0, -z))

    def prime(self, z):
        return self(z) * self(-z)


class Tanh:
    def __call__(self, z):
        return np.tanh(z)

    def prime(self, z):
        return 1 - np.square(self(z))


class ReLU:
    def __call__(self, z):
        return np.clip(z, 0, None)

    def prime(self, z):
        return np.heaviside(z, 0)


def get(identifier):
    classes = {"sigmoid": Sigmoid, "tanh": Tanh, "relu": ReLU}
    return classes[identifier]()
