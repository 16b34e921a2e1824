import warnings

import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.n_input, self.n_neurons = n_input, n_neurons
        self.activation_name, self.learning_rate = activation, learning_rate
        self.activation_func = ActivationFunction(activation.lower())
        amplitude = np.sqrt(6 / (n_neurons + n_input))
        self.weights = amplitude * np.random.uniform(-1, 1, (n_neurons, n_input))
        self.bias = np.zeros((n_neurons, 1), dtype=float)
        self.last_input = self.last_z = self.last_activation = None

    def forward(self, X):
        somme = self.bias + self.weights @ X
        self.last_input, self.last_z = X, somme
        self.last_activation = res = self.activation_func(somme)
        return res

    def backward(self, gradient_from_next_layer):
        d = gradient_from_next_layer * self.activation_func.derivative(self.last_z)
        d = np.clip(d, -1e4, 1e4)  # au cas où ça explose
        anciens = self.weights.copy()
        grad_weights = d @ self.last_input.T
        grad_bias = d.sum(1)[:, None]
        self.weights += -self.learning_rate * grad_weights
        self.bias += -self.learning_rate * grad_bias
        return anciens.T @ d


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        if learning_rate > 0.3:
            warnings.warn("pas assez grand, surveiller la courbe", stacklevel=2)
        self.architecture, self.activation = architecture, activation
        self.learning_rate, self.couches = learning_rate, []
        self.history = {k: [] for k in ["loss", "val_loss", "accuracy", "val_accuracy"]}
        for k, taille in enumerate(architecture[1:]):
            finale = k + 2 == len(architecture)
            f = "sigmoid" if finale else activation
            self.couches.append(CoucheNeurones(architecture[k], taille, f, learning_rate))

    def forward(self, X):
        h = X.T
        for couche in self.couches:
            h = couche.forward(h)
        return h.T

    def backward(self, X, y_true, y_pred):
        retour = -2 * (y_true - y_pred).T
        for k in range(1, len(self.couches) + 1):
            retour = self.couches[-k].backward(retour)

    def train_epoch(self, X, y):
        obtenu = self.forward(X)
        self.backward(X, y, obtenu)
        return self.compute_loss(y, obtenu), obtenu

    def compute_loss(self, y_true, y_pred):
        return 0.5 * ((y_true - y_pred) ** 2).mean()

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for _ in range(epochs):
            erreur, obtenu = self.train_epoch(X, y)
            self.history["loss"].append(erreur)
            self.history["accuracy"].append(self.compute_accuracy(y, obtenu))
            if not (X_val is None or y_val is None):
                v = self.predict(X_val)
                self.history["val_loss"].append(self.compute_loss(y_val, v))
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, v))
        if verbose:
            print("fini, dernières erreurs :", self.history["loss"][-3:])

    def predict(self, X):
        return self.forward(np.array(X, dtype=float))

    def compute_accuracy(self, y_true, y_pred):
        bons = [int(p > 0.5) == t for p, t in zip(y_pred.flat, y_true.flat, strict=False)]
        return sum(bons) / len(bons)


if __name__ == "__main__":
    points = np.array([[a, b] for a in (0, 1) for b in (0, 1)])
    reseau = PerceptronMultiCouches([2, 4, 1], 0.5)
    reseau.fit(points, points[:, :1] ^ points[:, 1:], epochs=5000)
    print(reseau.predict(points))
