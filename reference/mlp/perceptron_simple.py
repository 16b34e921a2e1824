"""Rosenblatt's perceptron: one neuron, so one straight boundary. Labels are −1 and +1."""

import numpy as np
from activation_functions import Array


class PerceptronSimple:
    """Predicts the sign of w·x + b."""

    def __init__(self, learning_rate: float = 0.1) -> None:
        self.learning_rate = learning_rate
        self.weights: Array = np.zeros(0)
        self.bias = 0.0

    def fit(self, X: Array, y: Array, max_epochs: int = 100) -> None:
        """Pull the boundary towards each sample that is on its wrong side, until none is."""
        self.weights, self.bias = np.zeros(X.shape[1]), 0.0
        for _ in range(max_epochs):
            errors = 0
            for x, label in zip(X, np.ravel(y), strict=True):
                if label * (self.weights @ x + self.bias) <= 0:
                    self.weights += self.learning_rate * label * x  # w ← w + η·y·x
                    self.bias += self.learning_rate * label  # b ← b + η·y
                    errors += 1
            if errors == 0:
                return

    def predict(self, X: Array) -> Array:
        """−1 or +1 for each row of X."""
        return np.where(X @ self.weights + self.bias >= 0, 1.0, -1.0)

    def score(self, X: Array, y: Array) -> float:
        """The share of samples that are classified correctly."""
        return float(np.mean(self.predict(X) == np.ravel(y)))
