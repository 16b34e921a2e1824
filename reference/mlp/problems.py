"""The data sets of the experiments. Samples are rows, and labels are a column of 0 and 1."""

from typing import NamedTuple

import numpy as np
from activation_functions import Array
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler


class Samples(NamedTuple):
    X: Array
    y: Array


class Problem(NamedTuple):
    """`train` moves the weights, `validation` guides choices, and `test` only scores."""

    train: Samples
    validation: Samples
    test: Samples


def xor() -> Samples:
    X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    return Samples(X, X.sum(axis=1, keepdims=True) % 2)


def split(X: Array, y: Array, train_size: float = 0.6) -> Problem:
    """Halve what training leaves. Only the training samples decide how features are scaled."""
    train, rest = train_test_split(
        np.arange(len(y)), train_size=train_size, stratify=y, random_state=0
    )
    validation, test = train_test_split(rest, train_size=0.5, stratify=y[rest], random_state=0)
    scaled = StandardScaler().fit(X[train]).transform(X)
    labels = y.astype(float).reshape(-1, 1)
    return Problem(*(Samples(scaled[rows], labels[rows]) for rows in (train, validation, test)))


def synthetic() -> dict[str, Problem]:
    blobs = datasets.make_blobs(400, centers=[(-2, -2), (2, 2)], random_state=0)
    return {
        "Blobs": split(*blobs),
        "Moons": split(*datasets.make_moons(400, noise=0.15, random_state=0)),
        "Circles": split(*datasets.make_circles(400, noise=0.1, factor=0.4, random_state=0)),
    }


def real() -> dict[str, Problem]:
    iris, digits = datasets.load_iris(), datasets.load_digits()
    return {
        "Iris, versicolor or not": split(iris.data, iris.target == 1),
        "Breast cancer": split(*datasets.load_breast_cancer(return_X_y=True)),
        "Digits, odd or even": split(digits.data, digits.target % 2),
    }


def spirals() -> Problem:
    """Two interlaced arms, which need a boundary with many bends."""
    rng = np.random.default_rng(0)
    y = np.arange(400.0) % 2
    radius = rng.uniform(0.15, 1.0, len(y))
    angle = np.pi * (3 * radius + y)
    X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return split(X + rng.normal(0, 0.02, X.shape), y)


def scarce() -> Problem:
    """Noisy moons with only 40 training samples: few enough to learn by heart."""
    X, y = datasets.make_moons(800, noise=0.35, random_state=0)
    return split(X, y, train_size=0.05)
