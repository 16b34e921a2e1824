"""Trains a network without its `fit`, in one call from the judge."""

from typing import Any

import numpy as np


def run(network: Any, X: np.ndarray, y: np.ndarray, epochs: int) -> None:
    for _ in range(epochs):
        network.train_epoch(X, y)
