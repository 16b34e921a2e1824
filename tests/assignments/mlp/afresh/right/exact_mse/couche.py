import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01, debug=False):
        self.n_input, self.n_neurons, self.debug = n_input, n_neurons, debug
        self.activation_name, self.learning_rate = activation, learning_rate
        self.activation_func = ActivationFunction(name=activation)
        lim = np.sqrt(6 / (n_neurons + n_input))
        self.weights = np.random.uniform(low=-lim, high=lim, size=(n_neurons, n_input))
        self.bias = np.zeros([n_neurons, 1])
        self.last_input = self.last_z = self.last_activation = None

    def forward(self, X):
        self.last_input = np.asarray(X)
        self.last_z = self.weights.dot(X) + self.bias
        sortie = self.activation_func.apply(self.last_z)
        self.last_activation = sortie
        if self.debug:
            print("z :", self.last_z)
        return sortie

    def backward(self, gradient_from_next_layer):
        # TODO vérifier les dimensions (fait)
        derivee = self.activation_func.derivative(self.last_z)
        grad_activation = derivee * gradient_from_next_layer
        grad_weights = grad_activation.dot(self.last_input.T)
        grad_bias = grad_activation.sum(axis=1, keepdims=True)
        grad_input = self.weights.T.dot(grad_activation)
        pas = self.learning_rate
        self.weights -= pas * grad_weights
        self.bias -= pas * grad_bias
        return grad_input
