"""Softmax dès qu'il y a plusieurs sorties, dérivée par sa jacobienne ; échelle 1/m."""

import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.activation_name = activation
        self.activation_func = ActivationFunction(name=activation)
        self.learning_rate = learning_rate
        xavier = np.sqrt(6 / float(n_input + n_neurons))
        self.weights = np.random.uniform(-xavier, xavier, (n_input, n_neurons)).T.copy()
        self.bias = np.zeros((1, n_neurons)).T

    def forward(self, entrees):
        self.last_input = entrees.copy()
        self.last_z = self.weights @ entrees + self.bias
        self.last_activation = self.activation_func.forward(self.last_z)
        return self.last_activation.copy()

    def backward(self, dl_da):
        dl_dz = self.activation_func.backward(self.last_z, dl_da)
        dl_dx = self.weights.T @ dl_dz
        self.bias = self.bias - self.learning_rate * np.sum(dl_dz, axis=1)[:, np.newaxis]
        self.weights = self.weights - self.learning_rate * np.inner(dl_dz, self.last_input)
        return dl_dx


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.multiclasse = architecture[-1] > 1
        fonctions = [activation for _ in architecture[1:]]
        fonctions[-1] = "softmax" if self.multiclasse else "sigmoid"
        self.couches = [
            CoucheNeurones(
                architecture[rang],
                architecture[rang + 1],
                activation=f,
                learning_rate=learning_rate,
            )
            for rang, f in enumerate(fonctions)
        ]
        self.history = {c: [] for c in ("val_accuracy", "val_loss", "accuracy", "loss")}

    def forward(self, X):
        probas = np.asarray(X).T
        for etage in self.couches:
            probas = etage.forward(probas)
        return probas.T

    def backward(self, X, y_true, y_pred):
        effectif = y_true.shape[0]
        dl_da = (y_pred - y_true).T / effectif
        for etage in reversed(self.couches):
            dl_da = etage.backward(dl_da)

    def compute_loss(self, y_true, y_pred):
        par_exemple = 0.5 * np.sum((y_pred - y_true) ** 2, axis=1)
        return par_exemple.mean()

    def compute_accuracy(self, y_true, y_pred):
        if y_pred.ndim == 2 and y_pred.shape[1] > 1:
            justes = y_pred.argmax(axis=1) == y_true.argmax(axis=1)
        else:
            justes = (y_pred.reshape(-1) > 0.5) == y_true.reshape(-1)
        return justes.mean()

    def predict(self, X):
        return self.forward(X)

    def predict_classes(self, X):
        probas = self.predict(X)
        return probas.argmax(axis=1) if self.multiclasse else probas[:, 0].round()

    def train_epoch(self, X, y):
        probas = self.predict(X)
        risque = self.compute_loss(y, probas)
        self.backward(X, y, probas)
        return risque, probas

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        def noter(cle, valeur):
            self.history[cle].append(float(valeur))

        avec_validation = not (X_val is None or y_val is None)
        for iteration in range(epochs):
            risque, probas = self.train_epoch(X, y)
            noter("loss", risque)
            noter("accuracy", self.compute_accuracy(y, probas))
            if avec_validation:
                probas = self.predict(X_val)
                noter("val_loss", self.compute_loss(y_val, probas))
                noter("val_accuracy", self.compute_accuracy(y_val, probas))
            if verbose and not iteration % 25:
                print(f"itération n°{iteration} : risque empirique {risque:.3e}")
