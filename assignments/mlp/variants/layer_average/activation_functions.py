import numpy as np


def sigmoid(x):
    return 1.0 / (1.0 + np.exp(-x))


def sigmoid_prime(x):
    return sigmoid(x) * (1.0 - sigmoid(x))


def tanh_prime(x):
    return 1.0 / np.cosh(x) ** 2


def relu(x):
    return x * (x > 0)


def relu_prime(x):
    return (x > 0).astype(float)


TABLE = {
    "sigmoid": (sigmoid, sigmoid_prime),
    "tanh": (np.tanh, tanh_prime),
    "relu": (relu, relu_prime),
}


class ActivationFunction:
    def __init__(self, name):
        self.activate, self.grad = TABLE[name]
