"""Des boucles neurone par neurone, sans produit de matrices ; échelle 1, coût avec ½."""

import numpy as np


def activer(nom, v):
    if nom == "tanh":
        return np.tanh(v)
    if nom == "relu":
        return np.fmax(v, 0.0)
    return 1 / (1 + np.e ** (-v))


def deriver(nom, v):
    if nom == "tanh":
        return 1 - activer(nom, v) * activer(nom, v)
    if nom == "relu":
        return np.array([1.0 if x > 0 else 0.0 for x in v])
    return activer(nom, v) * (1 - activer(nom, v))


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.n_input = n_input
        self.n_neurons = n_neurons
        self.nom = activation
        self.learning_rate = learning_rate
        self.bias = np.zeros((self.n_neurons, 1))
        self.weights = np.empty((self.n_neurons, self.n_input))
        maxi = pow(6 / (self.n_input + self.n_neurons), 1 / 2)
        for i in range(n_neurons):
            for j in range(n_input):
                self.weights[i, j] = np.random.uniform(-maxi, maxi)

    def forward(self, X):
        sommes = np.zeros((self.n_neurons, X.shape[1]))
        sorties = np.zeros((self.n_neurons, X.shape[1]))
        for i in range(self.n_neurons):
            for j in range(self.n_input):
                sommes[i] += self.weights[i, j] * X[j]
            sommes[i] += self.bias[i, 0]
            sorties[i] = activer(self.nom, sommes[i])
        self.last_input = X
        self.last_z = sommes
        self.last_activation = sorties
        return sorties

    def backward(self, recu):
        renvoi = np.zeros((self.n_input, recu.shape[1]))
        for i in range(self.n_neurons):
            delta_i = recu[i] * deriver(self.nom, self.last_z[i])
            for j in range(self.n_input):
                renvoi[j] += self.weights[i, j] * delta_i
                self.weights[i, j] -= self.learning_rate * (delta_i * self.last_input[j]).sum()
            self.bias[i, 0] -= self.learning_rate * delta_i.sum()
        return renvoi


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.nb = len(architecture) - 1
        self.couches = [None] * self.nb
        for k in range(self.nb):
            fonction = activation
            if k + 1 == self.nb:
                fonction = "sigmoid"
            self.couches[k] = CoucheNeurones(
                architecture[k], architecture[k + 1], fonction, learning_rate
            )
        self.history = {"loss": [], "accuracy": []}
        self.history["val_loss"] = []
        self.history["val_accuracy"] = []

    def forward(self, X):
        etapes = [X.T]
        for k in range(self.nb):
            etapes.append(self.couches[k].forward(etapes[-1]))
        return etapes[-1].T

    def backward(self, X, y_true, y_pred):
        retour = -(y_true - y_pred).T
        k = self.nb - 1
        while k >= 0:
            retour = self.couches[k].backward(retour)
            k = k - 1

    def compute_loss(self, y_true, y_pred):
        somme = 0
        for voulu, obtenu in zip(y_true.flat, y_pred.flat, strict=True):
            somme = somme + (voulu - obtenu) ** 2 / 2
        return somme / len(y_true)

    def compute_accuracy(self, y_true, y_pred):
        compteur = 0
        for voulu, obtenu in zip(y_true.flat, y_pred.flat, strict=True):
            if int(obtenu > 0.5) == voulu:
                compteur = compteur + 1
        return compteur / y_true.size

    def predict(self, X):
        return self.forward(X)

    def train_epoch(self, X, y):
        reponse = self.predict(X)
        self.backward(X, y, reponse)
        return (self.compute_loss(y, reponse), reponse)

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for k in range(epochs):
            resultat = self.train_epoch(X, y)
            self.history["loss"].append(resultat[0])
            self.history["accuracy"].append(self.compute_accuracy(y, resultat[1]))
            if verbose and k % 20 == 0:
                print("erreur = " + str(resultat[0]))
            if y_val is not None:
                self.history["val_loss"].append(self.compute_loss(y_val, self.predict(X_val)))
                self.history["val_accuracy"].append(
                    self.compute_accuracy(y_val, self.predict(X_val))
                )
