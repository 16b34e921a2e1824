"""Everything in float32, with in-place numpy calls; scale 1/m taken in the network."""

import numpy as np

DTYPE = np.float32


def f32(array):
    return np.ascontiguousarray(array, dtype=DTYPE)


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        assert activation in {"sigmoid", "tanh", "relu"}, activation
        self.learning_rate = learning_rate
        self._fn = getattr(self, "_" + activation)
        amp = np.sqrt(3 / np.mean([n_input, n_neurons]))
        self.weights = f32(np.random.uniform(-amp, amp, n_neurons * n_input)).reshape(n_neurons, -1)
        self.bias = np.zeros((n_neurons, 1), DTYPE)

    # Each gives the value and the slope, so the backward pass has nothing to recompute.
    @staticmethod
    def _sigmoid(z):
        e = np.exp(-np.abs(z))
        return np.where(z < 0, e, 1) / (1 + e), e / (1 + e) ** 2

    @staticmethod
    def _tanh(z):
        t = np.tanh(z)
        return t, 1 - t * t

    @staticmethod
    def _relu(z):
        mask = f32(z > 0)
        return z * mask, mask

    def forward(self, X):
        self.last_input = f32(X)
        buf = f32(self.weights) @ self.last_input
        buf += f32(self.bias)
        self.last_z = buf
        self.last_activation, self._slope = self._fn(buf)
        return self.last_activation

    def backward(self, gout):
        gz = f32(gout) * self._slope
        gin = f32(self.weights).T @ gz
        gz *= DTYPE(self.learning_rate)
        np.subtract(self.weights, gz @ self.last_input.T, out=self.weights)
        np.subtract(self.bias, gz.sum(1, keepdims=True), out=self.bias)
        return gin


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        n = len(architecture)
        self.couches = [
            CoucheNeurones(
                *architecture[p : p + 2], activation if p < n - 2 else "sigmoid", learning_rate
            )
            for p in range(n - 1)
        ]
        self.history = {"loss": [], "val_loss": []} | {"accuracy": [], "val_accuracy": []}

    def forward(self, X):
        h = f32(X).T
        for op in self.couches:
            h = op.forward(h)
        return h.T

    def backward(self, X, y_true, y_pred):
        g = f32(y_pred - y_true).T / len(X)
        for op in reversed(self.couches):
            g = op.backward(g)

    def compute_loss(self, y_true, y_pred):
        diff = f32(y_pred - y_true).ravel()
        return float(diff @ diff) / diff.size

    def compute_accuracy(self, y_true, y_pred):
        return float(np.mean(np.rint(y_pred) == y_true))

    def train_epoch(self, X, y):
        p = self.forward(X)
        self.backward(X, y, p)
        return self.compute_loss(y, p), p

    def predict(self, X):
        return self.forward(X)

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        X, y = f32(X), f32(y)
        stats = np.zeros((4, epochs))
        for t in range(epochs):
            stats[0, t], p = self.train_epoch(X, y)
            stats[1, t] = self.compute_accuracy(y, p)
            if X_val is not None:
                q = self.forward(X_val)
                stats[2:, t] = self.compute_loss(y_val, q), self.compute_accuracy(y_val, q)
        keys = ["loss", "accuracy"] + ["val_loss", "val_accuracy"] * (X_val is not None)
        for row, key in enumerate(keys):
            self.history[key].extend(stats[row].tolist())
        if verbose:
            print(stats[0, :: max(1, epochs // 10)])
