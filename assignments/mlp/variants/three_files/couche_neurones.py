import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.learning_rate = learning_rate
        self.activation_func = ActivationFunction(activation)
        borne = np.sqrt(6.0 / (n_neurons + n_input))
        self.weights = np.random.uniform(-borne, borne, size=(n_neurons, n_input))
        self.bias = np.zeros(shape=(n_neurons, 1))
        self.last_input = self.last_z = self.last_activation = None

    def forward(self, X):
        self.last_input = X
        self.last_z = np.dot(self.weights, X) + self.bias
        self.last_activation = self.activation_func.apply(self.last_z)
        return self.last_activation

    def backward(self, gradient_from_next_layer):
        pente = self.activation_func.derivative(self.last_z)
        delta = gradient_from_next_layer * pente
        d_poids = np.dot(delta, self.last_input.T)
        d_biais = np.sum(delta, axis=1, keepdims=True)
        d_entree = np.dot(self.weights.T, delta)
        self.weights -= self.learning_rate * d_poids
        self.bias -= self.learning_rate * d_biais
        return d_entree
