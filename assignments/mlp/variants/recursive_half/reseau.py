"""Parcours récursifs, échelle 1/(mk), demi-moyenne des carrés, activation appelable."""

from math import sqrt

import numpy as np


class ActivationFunction:
    def __init__(self, nom):
        self.nom = nom

    def __call__(self, t):
        match self.nom:
            case "sigmoid":
                return np.reciprocal(1.0 + np.exp(-t))
            case "tanh":
                return np.tanh(t)
            case "relu":
                return np.where(t < 0, 0.0, t)
        raise NotImplementedError(self.nom)

    def derivee(self, t):
        image = self(t)
        match self.nom:
            case "sigmoid":
                return image * (1.0 - image)
            case "tanh":
                return 1.0 - image**2
        return 1.0 * (t > 0)


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.f = ActivationFunction(activation)
        self.learning_rate = learning_rate
        largeur = 2 * sqrt(6 / (n_input + n_neurons))
        self.weights = (np.random.random((n_neurons, n_input)) - 0.5) * largeur
        self.bias = np.zeros([n_neurons, 1])

    def potentiel(self, X):
        return self.bias + self.weights @ X

    def forward(self, X):
        self.last_input, self.last_z = X, self.potentiel(X)
        self.last_activation = self.f(self.last_z)
        return self.last_activation

    def backward(self, aval):
        W, b, pas = self.weights, self.bias, self.learning_rate
        d = self.f.derivee(self.last_z) * aval
        uns = np.ones((d.shape[1], 1))
        self.weights = W - pas * (d @ self.last_input.T)
        self.bias = b - pas * (d @ uns)
        return W.T @ d


def monter(couches, x):
    return monter(couches[1:], couches[0].forward(x)) if couches else x


def descendre(couches, g):
    if couches:
        descendre(couches[:-1], couches[-1].backward(g))


def empiler(tailles, nom, pas):
    if len(tailles) == 2:
        return [CoucheNeurones(tailles[0], tailles[1], "sigmoid", pas)]
    return [CoucheNeurones(tailles[0], tailles[1], nom, pas), *empiler(tailles[1:], nom, pas)]


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.couches = empiler(architecture, activation, learning_rate)
        self.history = {"accuracy": [], "loss": [], "val_accuracy": [], "val_loss": []}

    def forward(self, X):
        return monter(self.couches, X.T).T

    def backward(self, X, y_true, y_pred):
        descendre(self.couches, (y_pred - y_true).T / y_true.size)

    def predict(self, X):
        return self.forward(X)

    def compute_loss(self, y_true, y_pred):
        return 0.5 * ((y_pred - y_true) ** 2).mean()

    def compute_accuracy(self, y_true, y_pred):
        return np.count_nonzero((y_pred > 0.5) == (y_true == 1)) / y_true.size

    def train_epoch(self, X, y):
        estime = self.forward(X)
        bilan = self.compute_loss(y, estime), estime
        self.backward(X, y, estime)
        return bilan

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        mesures = {"loss": self.compute_loss, "accuracy": self.compute_accuracy}
        for _ in range(epochs):
            estime = self.train_epoch(X, y)[1]
            for nom, mesure in mesures.items():
                self.history[nom].append(mesure(y, estime))
                if X_val is not None:
                    self.history[f"val_{nom}"].append(mesure(y_val, self.predict(X_val)))
        if verbose:
            print("Apprentissage terminé après", epochs, "passages.")
