"""Loss and activations as objects; the exact gradient of the mean squared error, scale 2/(mk)."""

import activations
import numpy as np
from losses import MeanSquaredError


def glorot(fan_out, fan_in):
    edge = np.sqrt(6) / np.sqrt(fan_in + fan_out)
    return np.random.uniform(low=-edge, high=edge, size=(fan_out, fan_in))


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.weights = glorot(n_neurons, n_input)
        self.bias = np.zeros_like(self.weights[:, :1])
        self.nonlinearity = activations.get(activation)
        self.learning_rate = learning_rate

    def __repr__(self):
        return f"Dense{self.weights.shape}"

    def forward(self, inputs):
        self.last_input = inputs
        self.last_z = np.add(np.matmul(self.weights, inputs), self.bias)
        self.last_activation = self.nonlinearity(self.last_z)
        return self.last_activation

    def backward(self, output_gradient):
        local = np.multiply(output_gradient, self.nonlinearity.prime(self.last_z))
        input_gradient = np.matmul(self.weights.T, local)
        updates = [
            (self.weights, np.matmul(local, self.last_input.T)),
            (self.bias, local.sum(axis=-1, keepdims=True)),
        ]
        for parameter, gradient in updates:
            parameter -= self.learning_rate * gradient
        return input_gradient


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.criterion = MeanSquaredError()
        self.history = {p + m: [] for m in ("loss", "accuracy") for p in ("", "val_")}
        self.couches = []
        depth = len(architecture) - 1
        for index, units in enumerate(architecture[1:]):
            is_output = index + 1 == depth
            self.add(
                architecture[index], units, "sigmoid" if is_output else activation, learning_rate
            )

    def add(self, *arguments):
        self.couches.append(CoucheNeurones(*arguments))

    def forward(self, X):
        tensor = X.transpose()
        for dense in self.couches:
            tensor = dense.forward(tensor)
        return tensor.transpose()

    def backward(self, X, y_true, y_pred):
        flow = self.criterion.gradient(y_true, y_pred).transpose()
        for dense in reversed(self.couches):
            flow = dense.backward(flow)
        return flow

    def compute_loss(self, y_true, y_pred):
        return self.criterion.value(y_true, y_pred)

    def compute_accuracy(self, y_true, y_pred, threshold=0.5):
        return np.equal(y_pred > threshold, y_true).mean()

    def predict(self, X):
        return self.forward(X)

    def evaluate(self, X, y):
        output = self.predict(X)
        return self.compute_loss(y, output), self.compute_accuracy(y, output)

    def train_epoch(self, X, y):
        output = self.forward(X)
        self.backward(X, y, output)
        return self.compute_loss(y, output), output

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for epoch in range(epochs):
            logs = {}
            logs["loss"], output = self.train_epoch(X, y)
            logs["accuracy"] = self.compute_accuracy(y, output)
            if X_val is not None:
                logs["val_loss"], logs["val_accuracy"] = self.evaluate(X_val, y_val)
            for metric, value in logs.items():
                self.history[metric].append(value)
            if verbose:
                print(f"[{epoch + 1}/{epochs}]", *(f"{k}={v:.3f}" for k, v in logs.items()))
        return self.history
