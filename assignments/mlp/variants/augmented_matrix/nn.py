"""Terse: the bias is one more column of weights in both passes; global seed; scale 2/m."""

import numpy as np

np.random.seed(7)


def act(k, z):
    s = 1 / (1 + np.exp(-z))
    t = np.tanh(z)
    return {"sigmoid": (s, s - s * s), "tanh": (t, 1 - t * t), "relu": (z * (z > 0), z > 0)}[k]


def pad(x):
    return np.r_[x, np.ones((1, x.shape[1]))]


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        p, q = n_input, n_neurons
        self.k, self.lr = activation, learning_rate
        self.weights = (np.random.rand(q, p) * 2 - 1) * (6 / (p + q)) ** 0.5
        self.bias = np.zeros((q, 1))

    def forward(self, x):
        z = np.c_[self.weights, self.bias] @ pad(x)
        self.last_input, self.last_z, self.last_activation = x, z, act(self.k, z)[0]
        return self.last_activation

    def backward(self, g):
        d = g * act(self.k, self.last_z)[1]
        w = np.c_[self.weights, self.bias]
        new = w - self.lr * d @ pad(self.last_input).T
        self.weights, self.bias = new[:, :-1], new[:, -1:]
        return (w.T @ d)[:-1]


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        a, n = architecture, len(architecture) - 1
        ks = (n - 1) * [activation] + ["sigmoid"]
        self.couches = list(map(CoucheNeurones, a, a[1:], ks, n * [learning_rate]))
        self.history = {a + b: [] for a in ["", "val_"] for b in ["loss", "accuracy"]}

    def forward(self, X):
        x = X.T
        for c in self.couches:
            x = c.forward(x)
        return x.T

    def backward(self, X, y_true, y_pred):
        g = (y_pred - y_true).T * 2 / len(y_pred)
        for c in self.couches[::-1]:
            g = c.backward(g)

    def compute_loss(self, y_true, y_pred):
        return ((y_pred - y_true) ** 2).sum(1).mean()

    def compute_accuracy(self, y_true, y_pred):
        return ((y_pred > 0.5) == y_true).mean()

    def predict(self, X):
        return self.forward(X)

    def train_epoch(self, X, y):
        o = self.forward(X)
        self.backward(X, y, o)
        return self.compute_loss(y, o), o

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=False):
        for i in range(epochs):
            sets = {"": (y, self.train_epoch(X, y)[1])}
            if X_val is not None:
                sets["val_"] = y_val, self.forward(X_val)
            for k, v in sets.items():
                self.history[k + "loss"].append(self.compute_loss(*v))
                self.history[k + "accuracy"].append(self.compute_accuracy(*v))
            if verbose:
                print(i, self.history["loss"][-1])
