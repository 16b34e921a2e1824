import numpy as np
from activations import BY_NAME


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        self.unit, self.learning_rate = BY_NAME[activation](), learning_rate
        edge = np.sqrt(6 / (n_neurons + n_input))
        self.weights = np.random.uniform(-edge, edge, [n_neurons, n_input])
        self.bias = np.zeros_like(self.weights[:, :1])

    def forward(self, X: np.ndarray) -> np.ndarray:
        self.last_input, self.last_z = X, self.weights @ X + self.bias
        self.last_activation = result = self.unit.value(self.last_z)
        return result

    def backward(self, grad: np.ndarray) -> np.ndarray:
        delta = self.unit.pull(self.last_z, grad)
        below = np.einsum("oi,om->im", self.weights, delta)
        step = self.learning_rate * delta
        self.weights = self.weights - step @ self.last_input.T
        self.bias = self.bias - step.sum(axis=1, keepdims=True)
        return below


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.architecture, self.couches = tuple(architecture), []
        self.history = {name: [] for name in ("loss", "val_loss", "accuracy", "val_accuracy")}
        width, *hidden, outputs = architecture
        for size in hidden:
            self.couches.append(CoucheNeurones(width, size, activation, learning_rate))
            width = size
        head = "softmax" if outputs > 1 else "sigmoid"
        self.couches.append(CoucheNeurones(width, outputs, head, learning_rate))

    def forward(self, X):
        columns = X.T
        for layer in self.couches:
            columns = layer.forward(columns)
        return columns.T

    def predict(self, X):
        return self.forward(np.asarray(X))

    def backward(self, X, y_true, y_pred):
        grad = (y_pred - y_true).T / len(X)
        for layer in reversed(self.couches):
            grad = layer.backward(grad)

    def compute_loss(self, y_true, y_pred):
        return 0.5 * np.sum((y_pred - y_true) ** 2) / len(y_true)

    def compute_accuracy(self, y_true, y_pred):
        if y_pred.ndim == 2 and y_pred.shape[1] > 1:
            return np.mean(y_pred.argmax(axis=1) == y_true.argmax(axis=1))
        return np.mean((y_pred.ravel() > 0.5) == y_true.ravel())

    def train_epoch(self, X, y):
        scores = self.forward(X)
        self.backward(X, y, scores)
        return self.compute_loss(y, scores), scores

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True, target_loss=None):
        log = self.history
        for done in range(epochs):
            value, scores = self.train_epoch(X, y)
            log["loss"].append(value)
            log["accuracy"].append(self.compute_accuracy(y, scores))
            if X_val is not None:
                scores = self.predict(X_val)
                log["val_loss"].append(self.compute_loss(y_val, scores))
                log["val_accuracy"].append(self.compute_accuracy(y_val, scores))
            if verbose and done % 25 == 0:
                print(f"{done} passes, error {value:.3g}")
            if target_loss is not None and value < target_loss:
                break
