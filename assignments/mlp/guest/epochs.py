"""Trains a student's network, and reads what it learned and what it noted on the way."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from building import built, reload, weights_in
from holdings import attributes_of
from interface import attempt
from stepping import method_of, step

MAX_CURVES = 20
Curves = dict[str, np.ndarray]


def spare(network: Any) -> None:
    """Put a stand-in for each measure that raises.

    The sheet's unwritten loss gives 0, and the starter's raises: neither stops the learning.
    """
    y = np.array([[0.0], [1.0], [1.0], [0.0]])
    for name in ("compute_loss", "compute_accuracy"):
        if method := getattr(network, name, None):
            try:
                method(y.copy(), y / 2 + 0.25)
            except Exception:
                attempt(setattr, network, name, lambda *_, **__: math.nan)


def fitted(_: Any, network: Any, X: Any, y: Any, epochs: int, asked: Any) -> tuple[Any, ...]:
    """Train through `fit`. Give what `_learned` finds."""
    spare(network)
    returned = network.fit(X, y, epochs=epochs, verbose=False)
    return _learned(network, returned, asked)


def repeated(
    network_class: Any, network: Any, X: Any, y: Any, epochs: int, asked: Any
) -> tuple[Any, ...]:
    """The same without the loop of `fit`, by repeating one step."""
    spare(network)
    method = "train_epoch" if hasattr(network, "train_epoch") else method_of(network_class)
    for _ in range(epochs):
        step(network, method, X, y, network.forward(X) if method == "backward" else None)
    return _learned(network, None, asked)


def _learned(network: Any, returned: Any, X: Any) -> tuple[Any, ...]:
    """A trained network's W and b, its losses, and what `forward` makes of X."""
    weights = [(np.array(W), np.array(b)) for W, b in weights_in(network)]
    losses = (attempt(curves_of, network, returned) or {}).get("loss")
    return weights, losses, attempt(_from_weights, network, "forward", weights, X)


def predicted(_: Any, network: Any, weights: Any, X: Any) -> Any:
    """What a trained network's `predict` makes of X, with the weights that it learned."""
    return _from_weights(network, "predict", weights, X)


def _from_weights(network: Any, method: str, weights: Any, X: Any) -> Any:
    """A method's outputs, if they come from the weights. Those of a truth table do not."""

    def outputs_with(changed: Any) -> np.ndarray:
        reload(network, changed)
        return np.array(getattr(network, method)(X.copy()), dtype=float).reshape(len(X), 1)

    first, *middle, last = weights
    own = outputs_with(weights)
    opposite = outputs_with([first, *middle, (-last[0], -last[1])])
    blind = outputs_with([(0 * first[0], first[1]), *middle, last])
    return own if ((own > 0.5) != (opposite > 0.5)).all() and np.ptp(blind) < 1e-6 else None


def curves_of(network: Any, returned: Any = None) -> Curves:
    """The curves in `history`, or else in what `fit` returned, in any usual layout."""
    for history in (getattr(network, "history", None), returned):
        if history is None or history is network:
            continue
        if isinstance(history, list):
            rows = [_by_name(row) for row in history]
            names = dict.fromkeys(name for row in rows for name in row)
            history = {name: [row[name] for row in rows if name in row] for name in names}
        found = {str(name): attempt(_as_curve, each) for name, each in _by_name(history).items()}
        if curves := {name: each for name, each in found.items() if each is not None and each.size}:
            return dict(list(curves.items())[:MAX_CURVES])
    return {}


def _by_name(record: Any) -> Mapping[Any, Any]:
    if hasattr(record, "items"):  # a table of pandas too
        return dict(record.items())
    return dict(enumerate(record)) if isinstance(record, tuple | list) else attributes_of(record)


def _as_curve(values: Any) -> np.ndarray | None:
    """One number for each entry. A curve of other things still has its length."""
    if isinstance(values, str | Mapping):
        return None
    curve = attempt(np.array, values, dtype=float)
    return (
        curve.ravel()
        if curve is not None and curve.size == len(values)
        else np.full(len(values), np.nan)
    )


def watched(
    network_class: Any, weights: Any, X: Any, y: Any, epochs: int, validation: Any
) -> tuple[Any, ...]:
    """Fit a new network. Give how many values its history began with, its curves, and W and b."""
    network, _ = built(network_class, weights, "sigmoid", 0.5)
    spare(network)
    noted = sum(map(len, curves_of(network).values()))
    returned = network.fit(X, y, epochs=epochs, verbose=False, **validation)
    return noted, curves_of(network, returned), weights_in(network)
