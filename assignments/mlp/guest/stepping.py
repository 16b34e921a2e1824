"""Takes one descent step through whichever of a network's methods makes one."""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from building import built, weights_in
from interface import attempt

METHODS = ("backward", "train_epoch", "fit")


def step(network: Any, method: str, X: Any, y: Any, output: Any) -> None:
    """One step on X, for which `forward` has just given `output`."""
    if method == "backward":
        network.backward(X, y, output)
    elif method == "train_epoch":
        network.train_epoch(X, y)
    else:
        network.fit(X, y, epochs=1, verbose=False)


def some_weights(*sizes: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Moderate and unequal, and the same each time."""
    return [
        (np.linspace(0.9, 0.2, m * n).reshape(n, m), np.linspace(-0.5, -0.2, n).reshape(n, 1))
        for m, n in pairwise(sizes)
    ]


def flat(weights: Any) -> np.ndarray:
    return np.concatenate([np.ravel(array) for pair in weights for array in pair], dtype=float)


def _change(
    network_class: Any, method: str, sizes: tuple[int, ...], samples: int, rate: float
) -> Any:
    weights = some_weights(*sizes)
    X = np.linspace(1, 0.2, samples * sizes[0]).reshape(samples, -1)
    network, _ = built(network_class, weights, "sigmoid", rate)
    output = network.forward(X)
    # The judge's arrays are copies too, which a `backward` may refuse.
    copy = np.array(output) if isinstance(output, np.ndarray) else output
    step(network, method, X.copy(), np.ones((samples, sizes[-1])), copy)
    return flat(weights_in(network)) - flat(weights)


def find_method(network_class: Any) -> str:
    """The first of `METHODS` that moves the weights in proportion to the rate, or else `backward`.

    The network may be made ready in a later one, which passes on the rate or sets a flag.
    """
    # The narrow network is for code with a fault of shape.
    for sizes, samples in (((2, 3, 1), 5), ((1, 1, 1), 1)):
        for method in METHODS:
            full = attempt(_change, network_class, method, sizes, samples, 0.8)
            if full is None or not np.abs(full).max() > 1e-6:
                continue
            half = attempt(_change, network_class, method, sizes, samples, 0.4)
            if half is not None and np.abs(full - 2 * half).max() < 0.1 * np.abs(full).max():
                return method
    return METHODS[0]


method_of = cache(find_method)
