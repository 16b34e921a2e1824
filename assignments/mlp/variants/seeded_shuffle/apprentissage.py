"""Graine fixe, lot entier mélangé à chaque époque, échelle 1/m par une moyenne de produits."""

import numpy as np

GRAINE = 2024


class ActivationFunction:
    def __init__(self, name):
        self.function = getattr(self, name)
        self.gradient = getattr(self, "d_" + name)

    def sigmoid(self, x):
        return (1 + np.exp(-x)) ** -1

    def d_sigmoid(self, x):
        return (1 - self.sigmoid(x)) * self.sigmoid(x)

    def tanh(self, x):
        return 2 * self.sigmoid(2 * x) - 1

    def d_tanh(self, x):
        return 1 - self.tanh(x) ** 2

    def relu(self, x):
        return np.where(x > 0, x, 0)

    def d_relu(self, x):
        return np.where(x > 0, 1, 0)


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01, hasard=None):
        hasard = hasard or np.random.default_rng(GRAINE)
        etendue = np.sqrt(6 / (n_input + n_neurons))
        self.bias = np.zeros((n_neurons, 1), float)
        self.weights = hasard.uniform(-etendue, etendue, size=(n_neurons, n_input))
        self.learning_rate = learning_rate
        self.sigma = ActivationFunction(activation)

    def forward(self, lot):
        self.last_z = (lot.T @ self.weights.T + self.bias.T).T
        self.last_activation = self.sigma.function(self.last_z)
        self.last_input = lot
        return self.last_activation

    def backward(self, signal):
        deltas = signal * self.sigma.gradient(self.last_z)
        precedent = (deltas.T @ self.weights).T
        # un gradient par exemple, rangé sur le dernier axe
        produits = deltas[:, None, :] * self.last_input[None, :, :]
        self.weights -= self.learning_rate * produits.mean(axis=2)
        self.bias -= self.learning_rate * deltas.mean(axis=1)[:, None]
        return precedent


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid", seed=GRAINE):
        self.hasard = np.random.default_rng(seed)
        self.couches = []
        for rang in range(len(architecture) - 1):
            cachee = rang < len(architecture) - 2
            tailles = architecture[rang], architecture[rang + 1]
            self.couches += [
                CoucheNeurones(
                    *tailles, activation if cachee else "sigmoid", learning_rate, self.hasard
                )
            ]
        self.oublier()

    def oublier(self):
        self.history = {nom: [] for nom in ("loss", "accuracy", "val_loss", "val_accuracy")}

    def predict(self, X):
        lot = X.T
        for c in self.couches:
            lot = c.forward(lot)
        return lot.T

    def forward(self, X):
        return self.predict(X)

    def backward(self, X, y_true, y_pred):
        signal = (y_pred - y_true.reshape(y_pred.shape)).T
        for rang in reversed(range(len(self.couches))):
            signal = self.couches[rang].backward(signal)

    def train_epoch(self, X, y):
        scores = self.predict(X)
        self.backward(X, y, scores)
        return self.compute_loss(y, scores), scores

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True, shuffle=True):
        for passage in range(epochs):
            ordre = self.hasard.permutation(len(X)) if shuffle else np.arange(len(X))
            erreur, scores = self.train_epoch(X[ordre], y[ordre])
            ligne = {"loss": erreur, "accuracy": self.compute_accuracy(y[ordre], scores)}
            if X_val is not None:
                scores = self.predict(X_val)
                ligne.update(
                    val_loss=self.compute_loss(y_val, scores),
                    val_accuracy=self.compute_accuracy(y_val, scores),
                )
            for nom in ligne:
                self.history[nom].append(ligne[nom])
            if verbose and passage in (0, epochs // 2, epochs - 1):
                print(passage, ligne)

    def compute_loss(self, y_true, y_pred):
        return np.mean((y_pred.ravel() - y_true.ravel()) ** 2)

    def compute_accuracy(self, y_true, y_pred):
        return np.mean(np.abs(y_pred.ravel() - y_true.ravel()) < 0.5)
