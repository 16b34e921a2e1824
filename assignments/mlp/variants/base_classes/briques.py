import numpy as np


class Lineaire:
    def __init__(self, entrees, sorties):
        ecart = np.sqrt(6 / (entrees + sorties))
        lignes = [np.random.uniform(-ecart, ecart, entrees) for _ in range(sorties)]
        self.weights = np.vstack(lignes)
        self.bias = np.zeros((sorties, 1))

    def forward(self, X):
        self.last_input = X
        return self.weights @ X + self.bias

    def corriger(self, delta, taux):
        remontee = self.weights.T @ delta
        self.weights = self.weights - taux * np.tensordot(delta, self.last_input, axes=(1, 1))
        self.bias = self.bias - taux * np.add.reduce(delta, axis=1, keepdims=True)
        return remontee


class ActivationFunction:
    def __init__(self, name):
        self.name = name

    def evaluer(self, z):
        formules = {
            "sigmoid": lambda: 1 / (1 + np.exp(-z)),
            "tanh": lambda: np.tanh(z),
            "relu": lambda: np.maximum(0, z),
        }
        return formules[self.name]()

    def derivative(self, a):
        """Attention : prend la sortie a du neurone."""
        formules = {"sigmoid": a * (1 - a), "tanh": 1 - a**2, "relu": 1.0 * (a > 0)}
        return formules[self.name]
