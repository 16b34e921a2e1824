"""Tout en float32. Les pentes s'écrivent à partir de la sortie du neurone."""

from collections import defaultdict
from functools import reduce
from itertools import pairwise

import numpy as np

ACTIVATIONS = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
    "tanh": (np.tanh, lambda a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
}


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.f, self.pente = ACTIVATIONS[activation]
        self.learning_rate = float(learning_rate)
        tirage = np.random.uniform(-1, 1, (n_neurons, n_input))
        self.weights = (tirage * np.sqrt(6 / sum(tirage.shape))).astype(np.float32)
        self.bias = np.zeros((n_neurons, 1), np.float32)

    def forward(self, X):
        x = self.last_input = np.asarray(X, np.float32)
        z = self.last_z = self.weights @ x + self.bias
        a = self.last_activation = self.f(z)
        return a

    def backward(self, g):
        dz = g * self.pente(self.last_activation)
        amont = self.weights.T @ dz
        lot = dz.shape[1]
        self.weights -= self.learning_rate * (dz @ self.last_input.T) / lot
        self.bias -= self.learning_rate * dz.mean(axis=1, keepdims=True)
        return amont


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid", graine=None):
        if graine is not None:
            np.random.seed(graine)
        *cachees, fin = pairwise(architecture)
        self.couches = [CoucheNeurones(e, s, activation, learning_rate) for e, s in cachees]
        self.couches += [CoucheNeurones(*fin, "sigmoid", learning_rate)]
        self.history = defaultdict(list)

    def forward(self, X):
        return reduce(lambda a, c: c.forward(a), self.couches, np.transpose(X)).T

    def predict(self, X):
        return self.forward(np.atleast_2d(X))

    def backward(self, X, y_true, y_pred):
        g = 2 * np.transpose(y_pred - y_true)
        pile = list(self.couches)
        while pile:
            g = pile.pop().backward(g)

    def compute_loss(self, y_true, y_pred):
        e = np.ravel(y_pred - y_true)
        return float(e @ e / e.size)

    def compute_accuracy(self, y_true, y_pred):
        return float(np.mean(np.ravel(y_true) == (np.ravel(y_pred) > 0.5)))

    def train_epoch(self, X, y):
        p = self.forward(X)
        self.backward(X, y, p)
        return self.compute_loss(y, p), p

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for _ in range(epochs):
            perte, p = self.train_epoch(X, y)
            mesures = {"loss": perte, "accuracy": self.compute_accuracy(y, p)}
            if X_val is not None:
                q = self.predict(X_val)
                mesures["val_loss"] = self.compute_loss(y_val, q)
                mesures["val_accuracy"] = self.compute_accuracy(y_val, q)
            for nom, valeur in mesures.items():
                self.history[nom].append(valeur)
        if verbose:
            print({nom: suite[-1] for nom, suite in self.history.items()})
