import numpy as np


def nonlinear(name, x, deriv=False):
    if name == "relu":
        return np.greater(x, 0) * 1.0 if deriv else np.maximum(0.0, x)
    if name == "tanh":
        y = np.tanh(x)
        return 1.0 - y**2 if deriv else y
    y = 1.0 / (1.0 + np.exp(-x))
    return y * (1.0 - y) if deriv else y


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        fans = n_input + n_neurons
        self.weights = np.sqrt(6 / fans) * np.random.uniform(-1.0, 1.0, (n_neurons, n_input))
        self.bias = np.zeros((n_neurons, 1), dtype=float)
        self.name = activation
        self.learning_rate = learning_rate
        self.zero_grad()

    def zero_grad(self):
        self.weights_grad = 0.0
        self.bias_grad = 0.0

    def forward(self, x):
        self.last_input = x
        self.last_z = self.weights @ x + self.bias
        self.last_activation = nonlinear(self.name, self.last_z)
        return self.last_activation

    def backward(self, grad_output):
        """Only stores the gradients: update() applies them."""
        grad_z = grad_output * nonlinear(self.name, self.last_z, deriv=True)
        batch_size = self.last_input.shape[1]
        self.weights_grad = (grad_z @ self.last_input.T) / batch_size
        self.bias_grad = grad_z.mean(axis=1, keepdims=True)
        return self.weights.T @ grad_z

    def update(self):
        self.weights -= self.learning_rate * self.weights_grad
        self.bias -= self.learning_rate * self.bias_grad
        self.zero_grad()
