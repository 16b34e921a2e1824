"""Small MLP. Gradients are collected first, then all layers move together."""

import numpy as np


class ActivationFunction:
    def __init__(self, name):
        self.name = name

    def forward(self, z):
        if self.name == "relu":
            return np.maximum(z, 0)
        if self.name == "tanh":
            return np.tanh(z)
        return 0.5 * (1 + np.tanh(z / 2))

    def derivative(self, z):
        out = self.forward(z)
        if self.name == "relu":
            return np.sign(out)
        if self.name == "tanh":
            return 1 - out**2
        return out * (1 - out)


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        spread = np.sqrt(6 / (n_neurons + n_input))
        self.weights = np.random.default_rng().uniform(-spread, spread, (n_neurons, n_input))
        self.bias = np.zeros(n_neurons)[:, None]
        self.act, self.learning_rate = ActivationFunction(activation), learning_rate

    def forward(self, X):
        z = self.weights @ X + self.bias
        self.last_input, self.last_z, self.last_activation = X, z, self.act.forward(z)
        return self.last_activation[:]

    def backward(self, upstream):
        delta = upstream * self.act.derivative(self.last_z)
        self.dW = delta @ self.last_input.T
        self.db = delta.sum(axis=1, keepdims=True)
        return self.weights.T @ delta

    def update(self):
        self.weights = self.weights - self.learning_rate * self.dW
        self.bias = self.bias - self.learning_rate * self.db


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        kinds = [activation for _ in architecture[2:]] + ["sigmoid"]
        self.couches = [
            CoucheNeurones(fan_in, fan_out, kind, learning_rate)
            for fan_in, fan_out, kind in zip(architecture, architecture[1:], kinds, strict=False)
        ]
        self.history = {key: [] for key in ["loss", "accuracy", "val_loss", "val_accuracy"]}

    def forward(self, X):
        out = np.asarray(X).T
        for layer in self.couches:
            out = layer.forward(out)
        return out.T

    predict = forward

    def backward(self, X, y_true, y_pred):
        flow = (y_pred - y_true).T / y_pred.size
        for layer in reversed(self.couches):
            flow = layer.backward(flow)
        for trained in self.couches:
            trained.update()

    @staticmethod
    def compute_loss(y_true, y_pred):
        return np.mean((y_pred - y_true) ** 2) / 2

    @staticmethod
    def compute_accuracy(y_true, y_pred):
        return np.mean(np.ravel(y_pred > 0.5) == np.ravel(y_true))

    def train_epoch(self, X, y):
        out = self.forward(X)
        self.backward(X, y, out)
        return self.compute_loss(y, out), out

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=False):
        for i in range(epochs):
            runs = [("", y, self.train_epoch(X, y)[1])]
            if X_val is not None:
                runs.append(("val_", y_val, self.predict(X_val)))
            for tag, target, out in runs:
                self.history[tag + "loss"].append(self.compute_loss(target, out))
                self.history[tag + "accuracy"].append(self.compute_accuracy(target, out))
            if verbose:
                print(i, self.history["loss"][-1])
        return self
