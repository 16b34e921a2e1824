from itertools import pairwise

import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.n_input, self.n_neurons = n_input, n_neurons
        self.activation_name, self.learning_rate = activation, learning_rate
        shape = (n_neurons, n_input)
        if activation == "relu":
            # He works better here, fewer dead units
            self.weights = np.random.normal(0, np.sqrt(2 / n_input), shape)
        else:
            bound = np.sqrt(6 / sum(shape))
            self.weights = np.random.uniform(-bound, bound, shape)
        self.bias = np.full((n_neurons, 1), 0.0)
        self.last_input = self.last_z = self.last_activation = None
        self.activation_func = ActivationFunction(self.activation_name)

    def forward(self, X):
        z = np.matmul(self.weights, X)
        z = z + self.bias
        out = self.activation_func.activate(z)
        self.last_input = np.array(X)
        self.last_z = z
        self.last_activation = out
        return out

    def backward(self, gradient_from_next_layer):
        slope = self.activation_func.grad(self.last_z)
        dz = np.multiply(gradient_from_next_layer, slope)
        dW = np.matmul(dz, self.last_input.T)
        db = np.sum(dz, axis=1).reshape(-1, 1)
        dX = np.matmul(self.weights.T, dz)
        self.weights = self.weights - self.learning_rate * dW
        self.bias = self.bias - self.learning_rate * db
        return dX


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture, self.activation = architecture, activation
        self.learning_rate, self.couches = learning_rate, []
        self.history = {"loss": [], "accuracy": [], "val_loss": [], "val_accuracy": []}
        for a, b in pairwise(architecture[:-1]):
            self.couches.append(CoucheNeurones(a, b, activation, learning_rate))
        self.couches.append(CoucheNeurones(*architecture[-2:], "sigmoid", learning_rate))

    def forward(self, X):
        signal = X.T
        for layer in self.couches:
            signal = layer.forward(signal)
        return signal.T

    def backward(self, X, y_true, y_pred):
        n = X.shape[0]
        error = 2 * (y_pred - y_true).T / n
        for layer in self.couches[::-1]:
            error = layer.backward(error)

    def train_epoch(self, X, y):
        guess = self.forward(X)
        cost = self.compute_loss(y, guess)
        self.backward(X, y, guess)
        return cost, guess

    def compute_loss(self, y_true, y_pred):
        return np.square(y_pred - y_true).sum(axis=1).mean()

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for step in range(epochs):
            cost, guess = self.train_epoch(X, y)
            self.history["loss"] += [cost]
            self.history["accuracy"] += [self.compute_accuracy(y, guess)]
            if X_val is not None:
                held_out = self.predict(X_val)
                self.history["val_loss"] += [self.compute_loss(y_val, held_out)]
                self.history["val_accuracy"] += [self.compute_accuracy(y_val, held_out)]
            if verbose:
                print("\r" + "#" * (30 * (step + 1) // epochs), end="")
        return self.history

    def predict(self, X):
        return self.forward(np.atleast_2d(X))

    def compute_accuracy(self, y_true, y_pred):
        return float((np.round(y_pred).ravel() == y_true.ravel()).mean())
