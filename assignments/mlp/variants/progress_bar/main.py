"""Imports tqdm and matplotlib, prints as it goes, and ends with a demo. Scale 1."""

import matplotlib.pyplot as plt
import numpy as np
from activation_functions import ActivationFunction
from tqdm import tqdm


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        print(f"  new layer: {n_input} -> {n_neurons} ({activation})")
        self.activation_function = ActivationFunction(activation)
        self.learning_rate = learning_rate
        max_weight = np.sqrt(6 / (n_neurons + n_input))
        min_weight = -max_weight
        self.weights = np.random.uniform(min_weight, max_weight, (n_neurons, n_input))
        self.bias = np.zeros((len(self.weights), 1))

    def forward(self, input_matrix):
        weighted_sum = np.dot(self.weights, input_matrix)
        number_of_samples = input_matrix.shape[1]
        self.last_z = weighted_sum + np.tile(self.bias, number_of_samples)
        self.last_input = input_matrix
        self.last_activation = self.activation_function.compute(self.last_z)
        return self.last_activation

    def backward(self, incoming_gradient):
        derivative_values = self.activation_function.compute_derivative(self.last_z)
        layer_error = derivative_values * incoming_gradient
        outgoing_gradient = np.dot(np.transpose(self.weights), layer_error)
        weight_change = -self.learning_rate * np.dot(layer_error, np.transpose(self.last_input))
        bias_change = -self.learning_rate * np.expand_dims(np.sum(layer_error, axis=1), 1)
        self.weights += weight_change
        self.bias += bias_change
        return outgoing_gradient


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        print("Building network", architecture)
        self.couches = []
        self.history = {"accuracy": [], "val_accuracy": [], "loss": [], "val_loss": []}
        last_index = len(architecture) - 2
        for layer_index in range(last_index + 1):
            size_in, size_out = architecture[layer_index : layer_index + 2]
            chosen = "sigmoid" if layer_index == last_index else activation
            new_layer = CoucheNeurones(size_in, size_out, chosen, learning_rate)
            self.couches.append(new_layer)

    def forward(self, X):
        layer_output = np.transpose(X)
        for current_layer in self.couches:
            layer_output = current_layer.forward(layer_output)
        return np.transpose(layer_output)

    def backward(self, X, y_true, y_pred):
        residuals = y_true - y_pred
        current_gradient = -np.transpose(residuals)
        for offset in range(1, len(self.couches) + 1):
            current_gradient = self.couches[-offset].backward(current_gradient)

    def compute_loss(self, y_true, y_pred):
        squared_errors = np.square(y_true - y_pred)
        return np.mean(squared_errors) / 2

    def compute_accuracy(self, y_true, y_pred):
        predicted_labels = np.zeros(y_pred.shape)
        predicted_labels[y_pred > 0.5] = 1
        return np.mean(predicted_labels == y_true)

    def train_epoch(self, X, y):
        network_output = self.forward(X)
        epoch_loss = self.compute_loss(y, network_output)
        self.backward(X, y, network_output)
        return epoch_loss, network_output

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        progress = tqdm(range(epochs), desc="Training")
        for _ in progress:
            epoch_loss, network_output = self.train_epoch(X, y)
            self.history["accuracy"].append(self.compute_accuracy(y, network_output))
            self.history["loss"].append(epoch_loss)
            if X_val is not None:
                held_out = self.predict(X_val)
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, held_out))
                self.history["val_loss"].append(self.compute_loss(y_val, held_out))
            if verbose:
                progress.set_postfix(loss=epoch_loss, refresh=False)
        print("Done!")

    def predict(self, X):
        return self.forward(X)

    def plot_history(self):
        plt.plot(self.history["loss"])
        plt.xlabel("epoch")
        plt.show()


if __name__ == "__main__":
    corners = np.array([[a, b] for a in (0, 1) for b in (0, 1)])
    demo = PerceptronMultiCouches([2, 5, 1], learning_rate=1.0)
    demo.fit(corners, corners.sum(axis=1, keepdims=True) % 2, epochs=20000)
    demo.plot_history()
