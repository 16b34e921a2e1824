"""Trois fichiers, np.dot, gradient sommé (échelle 1), coût moyen sur toutes les valeurs."""

import numpy as np
from couche_neurones import CoucheNeurones


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture = architecture
        self.learning_rate = learning_rate
        self.history = {"loss": [], "accuracy": [], "val_loss": [], "val_accuracy": []}
        self.couches = []
        for i in range(1, len(architecture)):
            nom = "sigmoid" if i == len(architecture) - 1 else activation
            self.couches.append(
                CoucheNeurones(architecture[i - 1], architecture[i], nom, learning_rate)
            )

    def forward(self, X):
        signal = X.T
        for couche in self.couches:
            signal = couche.forward(signal)
        return signal.T

    def backward(self, X, y_true, y_pred):
        gradient = (y_pred - y_true).T
        for couche in reversed(self.couches):
            gradient = couche.backward(gradient)

    def compute_loss(self, y_true, y_pred):
        return np.mean((y_true - y_pred) ** 2)

    def compute_accuracy(self, y_true, y_pred):
        classes = np.where(y_pred > 0.5, 1, 0)
        return np.mean(classes.ravel() == y_true.ravel())

    def train_epoch(self, X, y):
        sortie = self.forward(X)
        self.backward(X, y, sortie)
        return self.compute_loss(y, sortie), sortie

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for n in range(epochs):
            cout, sortie = self.train_epoch(X, y)
            self.history["loss"].append(cout)
            self.history["accuracy"].append(self.compute_accuracy(y, sortie))
            if X_val is not None:
                sortie_val = self.predict(X_val)
                self.history["val_loss"].append(self.compute_loss(y_val, sortie_val))
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, sortie_val))
            if verbose and n % 50 == 0:
                print("tour", n, "coût", cout)

    def predict(self, X):
        return self.forward(X)
