"""Index notation with einsum, scale 2, derivatives from the output, fit returns self."""

from itertools import pairwise

import numpy as np

# i: neuron, j: input, s: sample
PHI = {
    "sigmoid": lambda u: 0.5 * (1 + np.tanh(u / 2)),
    "tanh": np.tanh,
    "relu": lambda u: (u + abs(u)) / 2,
}
SLOPE_AT_OUTPUT = {
    "sigmoid": lambda v: v - v**2,
    "tanh": lambda v: (1 - v) * (1 + v),
    "relu": np.sign,
}


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.kind, self.learning_rate = activation, learning_rate
        shape = n_neurons, n_input
        self.weights = np.random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))
        self.bias = np.full((n_neurons, 1), 0.0)

    def forward(self, X):
        self.last_input = np.array(X, dtype=float)
        self.last_z = np.einsum("ij,js->is", self.weights, self.last_input) + self.bias
        self.last_activation = PHI[self.kind](self.last_z)
        return self.last_activation

    def backward(self, g):
        d = np.einsum("is,is->is", g, SLOPE_AT_OUTPUT[self.kind](self.last_activation))
        upstream = np.einsum("ij,is->js", self.weights, d)
        eta = self.learning_rate
        self.weights -= eta * np.einsum("is,js->ij", d, self.last_input)
        self.bias -= eta * np.einsum("is->i", d)[:, None]
        return upstream


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        *hidden, top = pairwise(architecture)
        self.couches = [CoucheNeurones(*io, activation, learning_rate) for io in hidden]
        self.couches += [CoucheNeurones(*top, "sigmoid", learning_rate)]
        self.history = {k: [] for k in ("loss", "val_loss", "accuracy", "val_accuracy")}

    def forward(self, X):
        v = np.transpose(X)
        for c in self.couches:
            v = c.forward(v)
        return np.transpose(v)

    predict = forward

    def backward(self, X, y_true, y_pred):
        g = 2 * np.transpose(y_pred - y_true)
        for c in reversed(self.couches):
            g = c.backward(g)

    @staticmethod
    def compute_loss(y_true, y_pred):
        r = y_pred - y_true
        return np.einsum("si,si->", r, r) / r.shape[0]

    @staticmethod
    def compute_accuracy(y_true, y_pred):
        return 1 - np.logical_xor(y_true, y_pred > 0.5).mean()

    def train_epoch(self, X, y):
        v = self.forward(X)
        self.backward(X, y, v)
        return self.compute_loss(y, v), v

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        h = self.history
        for _ in range(epochs):
            value, v = self.train_epoch(X, y)
            h["loss"] += [value]
            h["accuracy"] += [self.compute_accuracy(y, v)]
            if X_val is None:
                continue
            v = self.forward(X_val)
            h["val_loss"] += [self.compute_loss(y_val, v)]
            h["val_accuracy"] += [self.compute_accuracy(y_val, v)]
        if verbose:
            print({k: series[-1] for k, series in h.items() if series})
        return self
