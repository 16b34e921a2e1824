import numpy as np


class Modele:
    """Ce qui ne dépend pas du type de réseau : les mesures et la boucle d'entraînement."""

    def __init__(self):
        self.history = {}
        self.history.update(loss=[], accuracy=[])
        self.history.update(val_loss=[], val_accuracy=[])

    def compute_loss(self, y_true, y_pred):
        residus = np.ravel(y_true) - np.ravel(y_pred)
        return sum(residus**2) / len(residus)

    def compute_accuracy(self, y_true, y_pred):
        decisions = [1 if proba > 0.5 else 0 for proba in np.ravel(y_pred)]
        return np.mean(np.array(decisions) == np.ravel(y_true))

    def predict(self, X):
        return self.forward(X)

    def train_epoch(self, X, y):
        obtenu = self.forward(X)
        self.backward(X, y, obtenu)
        return self.compute_loss(y, obtenu), obtenu

    def archiver(self, attendu, obtenu, validation=False):
        debut = "val_" * validation
        self.history[f"{debut}accuracy"].append(self.compute_accuracy(attendu, obtenu))
        self.history[f"{debut}loss"].append(self.compute_loss(attendu, obtenu))

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for numero in range(epochs):
            _, obtenu = self.train_epoch(X, y)
            self.archiver(y, obtenu)
            if X_val is not None:
                self.archiver(y_val, self.predict(X_val), validation=True)
            if verbose:
                print("\r" + "#" * (30 * (numero + 1) // epochs), end="", flush=True)
