"""Inertie et rappel en option, nuls par défaut ; le 2 dans le réseau, le 1/m dans la couche."""

import numpy as np
from optimiseur import Descente


def logistique(x):
    return 1 / (1 + np.exp(-1 * x))


FONCTIONS = {
    "sigmoid": {"f": logistique, "df": lambda x: logistique(x) - logistique(x) ** 2},
    "tanh": {"f": np.tanh, "df": lambda x: 1 - np.power(np.tanh(x), 2)},
    "relu": {"f": lambda x: np.maximum(x, 0.0), "df": lambda x: (x > 0).astype(int)},
}


class CoucheNeurones:
    def __init__(
        self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01, momentum=0.0, l2=0.0
    ):
        self.learning_rate = learning_rate
        self.fonction = FONCTIONS[activation]
        self.opt_w = Descente(momentum, l2)
        self.opt_b = Descente(momentum, 0.0)
        dims = (n_neurons, n_input)
        plage = np.sqrt(6 / np.sum(dims))
        self.weights, self.bias = np.random.uniform(-plage, plage, dims), np.zeros((dims[0], 1))

    def forward(self, X):
        self.last_input = X
        self.last_z = np.matmul(self.weights, self.last_input) + self.bias
        self.last_activation = self.fonction["f"](self.last_z)
        return self.last_activation

    def gradients(self, suivant):
        sensibilite = suivant * self.fonction["df"](self.last_z)
        inv_m = 1 / suivant.shape[1]
        return {
            "w": inv_m * np.matmul(sensibilite, self.last_input.T),
            "b": inv_m * np.sum(sensibilite, 1, keepdims=True),
            "x": np.matmul(self.weights.T, sensibilite),
        }

    def backward(self, suivant):
        g = self.gradients(suivant)
        self.weights = self.opt_w.avancer(self.weights, g["w"], self.learning_rate)
        self.bias = self.opt_b.avancer(self.bias, g["b"], self.learning_rate)
        return g["x"]


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid", **options):
        self.history = {"loss": [], "accuracy": [], "val_accuracy": [], "val_loss": []}
        options["learning_rate"] = learning_rate
        self.couches = [
            CoucheNeurones(architecture[n], architecture[n + 1], activation, **options)
            for n in range(len(architecture) - 2)
        ]
        self.couches.append(CoucheNeurones(architecture[-2], architecture[-1], **options))

    def forward(self, X):
        courant = X.T
        for niveau in self.couches:
            courant = niveau.forward(courant)
        return courant.T

    def backward(self, X, y_true, y_pred):
        pile = list(self.couches)
        courant = 2 * (y_pred.T - y_true.T)
        while pile:
            courant = pile.pop().backward(courant)

    def train_epoch(self, X, y):
        y_chapeau = self.forward(X)
        eqm = self.compute_loss(y, y_chapeau)
        self.backward(X, y, y_chapeau)
        return eqm, y_chapeau

    def compute_loss(self, y_true, y_pred):
        return np.linalg.norm(y_pred - y_true) ** 2 / y_true.shape[0]

    def compute_accuracy(self, y_true, y_pred, seuil=0.5):
        return np.average((y_pred > seuil) == y_true)

    def predict(self, X):
        return self.forward(X)

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True, patience=None):
        suivi = self.history
        for epoque in range(epochs):
            eqm, y_chapeau = self.train_epoch(X, y)
            suivi["loss"].append(eqm)
            suivi["accuracy"].append(self.compute_accuracy(y, y_chapeau))
            if X_val is None:
                continue
            y_chapeau = self.predict(X_val)
            suivi["val_loss"].append(self.compute_loss(y_val, y_chapeau))
            suivi["val_accuracy"].append(self.compute_accuracy(y_val, y_chapeau))
            if patience and epoque - np.argmin(suivi["val_loss"]) > patience:
                if verbose:
                    print("arrêt anticipé à l'époque", epoque)
                break
        return suivi
