"""Typed dataclasses, He initialisation, an unseeded generator and reduce. Scale 1/(mk)."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from functools import reduce

import numpy as np


class Activation(Enum):
    SIGMOID = "sigmoid"
    TANH = "tanh"
    RELU = "relu"

    def of(self, z: np.ndarray) -> np.ndarray:
        if self is Activation.RELU:
            return np.maximum(np.zeros_like(z), z)
        return np.tanh(z) if self is Activation.TANH else 1 / (1 + np.exp(-z))

    def slope(self, z: np.ndarray, a: np.ndarray) -> np.ndarray:
        if self is Activation.RELU:
            return np.asarray(z > 0, dtype=float)
        return 1 - a**2 if self is Activation.TANH else a * (1 - a)


@dataclass(eq=False)
class CoucheNeurones:
    n_input: int
    n_neurons: int
    activation: str = "sigmoid"
    learning_rate: float = 0.01
    last_input: np.ndarray | None = field(default=None, repr=False)
    last_z: np.ndarray | None = field(default=None, repr=False)
    last_activation: np.ndarray | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        deviation = np.sqrt(2 / self.n_input)
        self.weights = np.random.default_rng().normal(0, deviation, (self.n_neurons, self.n_input))
        self.bias = np.zeros((self.n_neurons, 1))

    @property
    def rule(self) -> Activation:
        return Activation(self.activation)

    def forward(self, columns: np.ndarray) -> np.ndarray:
        self.last_input = columns
        self.last_z = z = self.weights @ columns + self.bias
        self.last_activation = a = self.rule.of(z)
        return a

    def backward(self, wrt_a: np.ndarray) -> np.ndarray:
        wrt_z = wrt_a * self.rule.slope(self.last_z, self.last_activation)
        self.weights, self.bias, wrt_input = (
            self.weights - self.learning_rate * wrt_z @ self.last_input.T,
            self.bias - self.learning_rate * wrt_z.sum(axis=1, keepdims=True),
            self.weights.T @ wrt_z,
        )
        return wrt_input


@dataclass(eq=False)
class PerceptronMultiCouches:
    architecture: list[int]
    learning_rate: float = 0.01
    activation: str = "sigmoid"

    def __post_init__(self) -> None:
        self.couches = [
            CoucheNeurones(self.architecture[i], width, self.activation, self.learning_rate)
            for i, width in enumerate(self.architecture[1:])
        ]
        self.couches[-1].activation = "sigmoid"
        self.history = {k: [] for k in ["val_loss", "loss", "val_accuracy", "accuracy"]}

    def forward(self, X: np.ndarray) -> np.ndarray:
        return reduce(lambda a, layer: layer.forward(a), self.couches, X.T).T

    def backward(self, X: np.ndarray, y_true: np.ndarray, y_pred: np.ndarray) -> None:
        seed = (y_pred - y_true) / np.prod(y_pred.shape)
        reduce(lambda g, layer: layer.backward(g), reversed(self.couches), seed.T)

    def compute_loss(self, y_true: np.ndarray, y_pred: np.ndarray) -> float:
        return np.mean(0.5 * (y_true - y_pred) ** 2)

    def compute_accuracy(self, y_true: np.ndarray, y_pred: np.ndarray) -> float:
        return np.mean(np.greater(y_pred, 0.5) == y_true.astype(bool))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.forward(X)

    def train_epoch(self, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        self.backward(X, y, y_hat := self.forward(X))
        return self.compute_loss(y, y_hat), y_hat

    def fit(self, X, y, X_val=None, y_val=None, epochs: int = 100, verbose: bool = True):
        for done in range(1, epochs + 1):
            loss, y_hat = self.train_epoch(X, y)
            new = [("loss", loss), ("accuracy", self.compute_accuracy(y, y_hat))]
            if X_val is not None:
                y_hat = self.predict(X_val)
                new.append(("val_loss", self.compute_loss(y_val, y_hat)))
                new.append(("val_accuracy", self.compute_accuracy(y_val, y_hat)))
            for name, number in new:
                self.history[name].append(number)
            if verbose and done.bit_count() == 1:
                print(f"{done=} {loss=}")
        return self
