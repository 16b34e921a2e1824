"""Un seul fichier, activations écrites dans la couche, échelle 2/m prise dans le réseau."""

import numpy as np


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.activation_name = activation
        self.learning_rate = learning_rate
        total = n_input + n_neurons
        self.weights = np.random.uniform(
            -np.sqrt(6 / total), np.sqrt(6 / total), (n_neurons, n_input)
        )
        self.bias = np.array([[0.0]] * n_neurons)
        self.last_input = None
        self.last_z = None

    def forward(self, X):
        # on garde tout pour le retour
        self.last_input = X
        z = self.weights.dot(X)
        z = z + self.bias
        self.last_z = z
        if self.activation_name == "relu":
            a = np.maximum(z, 0)
        elif self.activation_name == "tanh":
            a = np.tanh(z)
        else:
            a = 1 / (1 + np.exp(-z))
        self.last_activation = a
        return a

    def backward(self, grad):
        a = self.last_activation
        if self.activation_name == "relu":
            erreur = grad * (self.last_z > 0)
        elif self.activation_name == "tanh":
            erreur = grad * (1 - a * a)
        else:
            erreur = grad * a * (1 - a)
        anciens = self.weights.copy()  # sinon ils changent trop tôt
        self.weights -= erreur.dot(self.last_input.T) * self.learning_rate
        self.bias -= erreur.sum(1).reshape(-1, 1) * self.learning_rate
        return anciens.T.dot(erreur)


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.history = {}
        for cle in ["loss", "accuracy", "val_loss", "val_accuracy"]:
            self.history[cle] = []
        self.couches = []
        avant = architecture[0]
        for taille in architecture[1:-1]:
            self.couches.append(CoucheNeurones(avant, taille, activation, learning_rate))
            avant = taille
        self.couches.append(CoucheNeurones(avant, architecture[-1], "sigmoid", learning_rate))

    def forward(self, X):
        res = X.T
        for i in range(len(self.couches)):
            res = self.couches[i].forward(res)
        return res.T

    def backward(self, X, y_true, y_pred):
        nb = X.shape[0]
        grad = (2 / nb) * (y_pred - y_true).T
        for i in range(len(self.couches) - 1, -1, -1):
            grad = self.couches[i].backward(grad)

    def train_epoch(self, X, y):
        res = self.forward(X)
        perte = self.compute_loss(y, res)
        self.backward(X, y, res)
        return perte, res

    def compute_loss(self, y_true, y_pred):
        ecart = y_true - y_pred
        return (ecart * ecart).sum() / len(ecart)

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        e = 0
        while e < epochs:
            perte, res = self.train_epoch(X, y)
            taux = self.compute_accuracy(y, res)
            self.history["loss"].append(perte)
            self.history["accuracy"].append(taux)
            if X_val is not None:
                res = self.forward(X_val)
                self.history["val_loss"].append(self.compute_loss(y_val, res))
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, res))
            e += 1
            if verbose:
                print(e, "/", epochs, ":", round(perte, 5), taux)

    def predict(self, X):
        return self.forward(X)

    def compute_accuracy(self, y_true, y_pred):
        bons = np.sum(np.round(y_pred) == y_true)
        return bons / y_true.size
