import numpy as np
from couche import CoucheNeurones

np.random.seed(42)


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture, self.activation = architecture, activation
        self.learning_rate, self.couches = learning_rate, []
        self.history = {p + nom: [] for p in ("", "val_") for nom in ("loss", "accuracy")}
        noms = [activation] * (len(architecture) - 2) + ["sigmoid"]
        for i, nom in enumerate(noms):
            c = CoucheNeurones(architecture[i], architecture[i + 1], nom, learning_rate)
            self.couches.append(c)
        print("Réseau prêt :", architecture)

    def forward(self, X):
        courant = X.T
        for c in self.couches:
            courant = c.forward(courant)
        return courant.T

    def backward(self, X, y_true, y_pred):
        # la moyenne porte sur toutes les cases, donc on divise par size
        g = (2 * (y_pred - y_true) / y_true.size).T
        for c in reversed(self.couches):
            g = c.backward(g)

    def train_epoch(self, X, y):
        y_chapeau = self.forward(X)
        mse = self.compute_loss(y, y_chapeau)
        self.backward(X, y, y_chapeau)
        return mse, y_chapeau

    def compute_loss(self, y_true, y_pred):
        return np.mean(np.power(y_pred - y_true, 2))

    def noter(self, prefixe, y, y_chapeau):
        self.history[prefixe + "loss"].append(self.compute_loss(y, y_chapeau))
        self.history[prefixe + "accuracy"].append(self.compute_accuracy(y, y_chapeau))

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True, tous_les=20):
        for t in range(epochs):
            mse, y_chapeau = self.train_epoch(X, y)
            self.noter("", y, y_chapeau)
            if X_val is not None:
                self.noter("val_", y_val, self.predict(X_val))
            if verbose and t % tous_les == 0:
                print(t, "->", mse)

    def predict(self, X):
        return self.forward(np.asarray(X, dtype=float))

    def compute_accuracy(self, y_true, y_pred, seuil=0.5):
        return np.mean((y_pred > seuil).reshape(-1) == y_true.reshape(-1))
