import numpy as np
from activation_functions import ActivationFunction


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.n_neurons, self.n_input = n_neurons, n_input
        self.learning_rate, self.activation_name = learning_rate, activation
        r = np.sqrt(6.0) / np.sqrt(n_input + n_neurons)
        self.weights = r * (2 * np.random.rand(n_neurons, n_input) - 1)
        self.bias = np.zeros(n_neurons).reshape(-1, 1)
        self.last_input, self.last_z, self.last_activation = None, None, None
        self.activation_func = ActivationFunction(name=activation)

    def forward(self, X):
        """Renvoie f(WX + b)."""
        self.last_input = X.copy()
        self.last_z = self.weights @ X + self.bias
        self.last_activation = self.activation_func.apply(self.last_z)
        return self.last_activation.copy()

    def backward(self, gradient_from_next_layer):
        """Fait un pas de descente, moyenné sur le lot."""
        m = self.last_input.shape[1]
        delta = gradient_from_next_layer * self.activation_func.derivative(self.last_z)
        grad_weights = delta @ self.last_input.T / m
        grad_bias = delta.sum(axis=1, keepdims=True) / m
        grad_input = self.weights.T @ delta
        self.weights -= grad_weights * self.learning_rate
        self.bias -= grad_bias * self.learning_rate
        return grad_input


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture, self.learning_rate = list(architecture), learning_rate
        self.activation, self.couches = activation, []
        self.history = {"accuracy": [], "loss": [], "val_accuracy": [], "val_loss": []}
        nb = len(architecture) - 1
        for i in range(nb):
            act = activation if i < nb - 1 else "sigmoid"
            entrees, neurones = architecture[i : i + 2]
            self.couches.append(CoucheNeurones(entrees, neurones, act, learning_rate))

    def forward(self, X):
        a = np.transpose(X)
        for i in range(len(self.couches)):
            a = self.couches[i].forward(a)
        return np.transpose(a)

    def backward(self, X, y_true, y_pred):
        grad = y_pred.T - y_true.T
        for i in range(len(self.couches) - 1, -1, -1):
            grad = self.couches[i].backward(grad)

    def train_epoch(self, X, y):
        p = self.forward(X)
        cout = self.compute_loss(y, p)
        self.backward(X, y, p)
        return cout, p

    def compute_loss(self, y_true, y_pred):
        ecart = y_pred - y_true
        return np.sum(ecart**2) / (2 * len(y_true))

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        h = self.history
        for e in range(1, epochs + 1):
            cout, p = self.train_epoch(X, y)
            h["loss"].append(cout)
            h["accuracy"].append(self.compute_accuracy(y, p))
            if y_val is not None:
                pv = self.predict(X_val)
                h["val_loss"].append(self.compute_loss(y_val, pv))
                h["val_accuracy"].append(self.compute_accuracy(y_val, pv))
            if verbose and e % 100 == 0:
                print(f"[{e}/{epochs}] coût = {cout:.5f}")

    def predict(self, X):
        return self.forward(np.asarray(X))

    def compute_accuracy(self, y_true, y_pred):
        justes = (y_pred.ravel() >= 0.5) == y_true.ravel()
        return justes.sum() / justes.size
