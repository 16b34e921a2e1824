import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.n_input, self.n_neurons = n_input, n_neurons
        self.activation_name, self.learning_rate = activation, learning_rate
        self.activation_func = ActivationFunction(self.activation_name)
        borne = (6 / (n_neurons + n_input)) ** 0.5
        self.weights = np.random.uniform(-borne, borne, size=(n_neurons, n_input))
        self.bias = np.zeros(shape=(n_neurons, 1))
        self.last_input = self.last_z = self.last_activation = None

    def forward(self, X):
        # une colonne = un exemple
        z = np.dot(self.weights, X) + self.bias
        a = self.activation_func.apply(z)
        self.last_input, self.last_z, self.last_activation = X, z, a
        return a

    def backward(self, gradient_from_next_layer):
        grad_activation = gradient_from_next_layer * self.activation_func.derivative(self.last_z)
        grad_weights = np.dot(grad_activation, self.last_input.T)
        grad_bias = np.sum(grad_activation, axis=1, keepdims=True)
        grad_input = np.dot(self.weights.T, grad_activation)
        self.weights = self.weights - self.learning_rate * grad_weights
        self.bias = self.bias - self.learning_rate * grad_bias
        return grad_input


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture, self.activation = architecture, activation
        self.learning_rate, self.couches = learning_rate, []
        self.history = {cle: [] for cle in ("loss", "accuracy", "val_loss", "val_accuracy")}
        for i in range(1, len(architecture)):
            nom = "sigmoid" if i == len(architecture) - 1 else activation
            nouvelle = CoucheNeurones(architecture[i - 1], architecture[i], nom, learning_rate)
            self.couches.append(nouvelle)

    def forward(self, X):
        sortie = X.T
        for couche in self.couches:
            sortie = couche.forward(sortie)
        return sortie.T

    def backward(self, X, y_true, y_pred):
        gradient = (y_pred - y_true).T
        for couche in reversed(self.couches):
            gradient = couche.backward(gradient)

    def train_epoch(self, X, y):
        sortie = self.forward(X)
        self.backward(X, y, sortie)
        return self.compute_loss(y, sortie), sortie

    def compute_loss(self, y_true, y_pred):
        return np.mean((y_true - y_pred) ** 2)

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        for n in range(epochs):
            perte, sortie = self.train_epoch(X, y)
            self.history["loss"].append(perte)
            self.history["accuracy"].append(self.compute_accuracy(y, sortie))
            if X_val is not None:
                sortie_val = self.predict(X_val)
                self.history["val_loss"].append(self.compute_loss(y_val, sortie_val))
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, sortie_val))
            if verbose and n % 50 == 0:
                print("tour", n, "perte", round(perte, 5))

    def predict(self, X):
        return self.forward(np.array(X))

    def compute_accuracy(self, y_true, y_pred):
        classes = np.where(y_pred > 0.5, 1, 0)
        return np.mean(classes.ravel() == y_true.ravel())
