"""Scale 1/m taken in the layer, activate/grad methods, halved loss, fit returns the history."""

import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    """A dense layer. Columns are examples."""

    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        r = (6 / (n_input + n_neurons)) ** 0.5
        self.weights = r * (2 * np.random.rand(n_neurons, n_input) - 1)
        self.bias = np.zeros(n_neurons).reshape(-1, 1)
        self.act = ActivationFunction(activation)
        self.learning_rate = learning_rate

    def forward(self, X):
        Z = self.weights @ X + self.bias
        A = self.act.activate(Z)
        self.last_input, self.last_z, self.last_activation = X, Z, A
        return A

    def backward(self, dA):
        m = dA.shape[1]
        dZ = dA * self.act.grad(self.last_z)
        dW = dZ @ self.last_input.T / m
        db = dZ.sum(axis=1, keepdims=True) / m
        dA_prev = self.weights.T @ dZ
        self.weights = self.weights - self.learning_rate * dW
        self.bias = self.bias - self.learning_rate * db
        return dA_prev


class PerceptronMultiCouches:
    """A stack of dense layers. Rows are examples."""

    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        names = [activation] * (len(architecture) - 2) + ["sigmoid"]
        self.couches = [
            CoucheNeurones(a, b, name, learning_rate)
            for a, b, name in zip(architecture[:-1], architecture[1:], names, strict=True)
        ]
        self.history = {key: [] for key in ("loss", "val_loss", "accuracy", "val_accuracy")}

    def forward(self, X):
        A = X.T
        for layer in self.couches:
            A = layer.forward(A)
        return A.T

    def predict(self, X):
        return self.forward(X)

    def backward(self, X, y_true, y_pred):
        dA = y_pred.T - y_true.T
        for layer in self.couches[::-1]:
            dA = layer.backward(dA)

    def compute_loss(self, y_true, y_pred):
        return np.sum(np.square(y_pred - y_true)) / (2 * len(y_true))

    def compute_accuracy(self, y_true, y_pred):
        return float(((y_pred > 0.5) == y_true).mean())

    def train_epoch(self, X, y):
        out = self.forward(X)
        cost = self.compute_loss(y, out)
        self.backward(X, y, out)
        return cost, out

    def _log(self, prefix, y, out):
        self.history[prefix + "loss"].append(self.compute_loss(y, out))
        self.history[prefix + "accuracy"].append(self.compute_accuracy(y, out))

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for it in range(1, epochs + 1):
            cost, out = self.train_epoch(X, y)
            self._log("", y, out)
            if y_val is not None:
                self._log("val_", y_val, self.predict(X_val))
            if verbose and it % 100 == 0:
                print(f"cost after iteration {it}: {cost:.6f}")
        return self.history
