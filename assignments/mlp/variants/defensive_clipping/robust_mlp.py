"""Checks, warnings and far-off clipping; scale 2/(mk), as 2/k in the network and 1/m per step."""

import logging
import warnings

import numpy as np
from checks import as_matrix, bounded, safe_sigmoid

logger = logging.getLogger(__name__)


class CoucheNeurones:
    SUPPORTED = ("sigmoid", "tanh", "relu")

    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        if activation not in self.SUPPORTED:
            raise ValueError(f"{activation!r} is not one of {self.SUPPORTED}")
        if min(n_input, n_neurons) < 1:
            raise ValueError("sizes must be positive")
        if learning_rate > 0.1:
            warnings.warn("this learning rate looks high", stacklevel=2)
        self.activation_name = activation
        self.learning_rate = float(learning_rate)
        bound = float(np.sqrt(6.0 / (n_input + n_neurons)))
        self.weights = np.random.uniform(-bound, +bound, size=(n_neurons, n_input))
        self.bias = np.zeros((n_neurons, 1), dtype=np.float64)
        self.last_input = self.last_z = self.last_activation = None

    def _activate(self, z):
        if self.activation_name == "sigmoid":
            return safe_sigmoid(z)
        return np.tanh(z) if self.activation_name == "tanh" else np.maximum(z, 0.0)

    def _activation_slope(self, z):
        value = self._activate(z)
        if self.activation_name == "sigmoid":
            return value * (1.0 - value)
        if self.activation_name == "tanh":
            return 1.0 - value * value
        return (z > 0.0).astype(np.float64)

    def forward(self, X):
        X = as_matrix(X)
        if X.shape[0] != self.weights.shape[1]:
            raise ValueError(f"expected {self.weights.shape[1]} rows, got {X.shape[0]}")
        self.last_input = X
        self.last_z = self.weights @ X + self.bias
        self.last_activation = self._activate(self.last_z)
        return self.last_activation

    def backward(self, gradient):
        if self.last_z is None:
            raise RuntimeError("call forward() first")
        delta = bounded(as_matrix(gradient) * self._activation_slope(self.last_z))
        propagated = self.weights.T @ delta
        step_size = self.learning_rate / delta.shape[1]
        self.weights -= step_size * bounded(delta @ self.last_input.T)
        self.bias -= step_size * bounded(delta.sum(axis=1, keepdims=True))
        return propagated


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        if len(architecture) < 2:
            raise ValueError("an input size and an output size are needed")
        self.architecture = tuple(int(size) for size in architecture)
        self.couches = list(self._build(activation, learning_rate))
        self.history = {f"{s}{name}": [] for s in ("", "val_") for name in ("loss", "accuracy")}

    def _build(self, activation, rate):
        sizes = self.architecture
        for i in range(1, len(sizes) - 1):
            yield CoucheNeurones(sizes[i - 1], sizes[i], activation, rate)
        yield CoucheNeurones(sizes[-2], sizes[-1], "sigmoid", rate)

    def forward(self, X):
        state = np.atleast_2d(X).T
        for layer in self.couches:
            state = layer.forward(state)
        return state.T

    def backward(self, X, y_true, y_pred):
        residual = as_matrix(y_pred) - as_matrix(y_true)
        gradient = residual.T * (2.0 / residual.shape[1])
        for layer in reversed(self.couches):
            gradient = layer.backward(gradient)

    def compute_loss(self, y_true, y_pred):
        return float(np.mean((as_matrix(y_true) - as_matrix(y_pred)) ** 2))

    def compute_accuracy(self, y_true, y_pred):
        labels = as_matrix(y_pred) > 0.5
        return float(np.mean(labels == as_matrix(y_true)))

    def predict(self, X):
        return self.forward(X)

    def train_epoch(self, X, y):
        prediction = self.forward(X)
        loss = self.compute_loss(y, prediction)
        if np.isnan(loss):
            raise FloatingPointError("training diverged")
        self.backward(X, y, prediction)
        return loss, prediction

    def _record(self, truth, prediction, loss_key, accuracy_key):
        self.history[loss_key].append(self.compute_loss(truth, prediction))
        self.history[accuracy_key].append(self.compute_accuracy(truth, prediction))

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        if len(X) != len(y):
            raise ValueError("X and y differ in length")
        if X_val is None:
            warnings.warn("no validation data: overfitting will go unseen", stacklevel=2)
        for epoch in range(epochs):
            loss, prediction = self.train_epoch(X, y)
            self._record(y, prediction, "loss", "accuracy")
            if X_val is not None:
                self._record(y_val, self.predict(X_val), "val_loss", "val_accuracy")
            logger.log(logging.INFO if verbose else logging.DEBUG, "epoch %d: %g", epoch, loss)
