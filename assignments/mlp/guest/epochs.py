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
    """The curves in `history`; or else in what `fit` returned, or under the network's own names."""
    if curves := _curves_in(getattr(network, "history", None)):
        return curves
    given = {} if returned is network else _curves_in(returned)
    return max(given, _noted_elsewhere(network), key=len)


def _curves_in(history: Any) -> Curves:
    """In any usual layout."""
    if history is None:
        return {}
    if isinstance(history, list):
        rows = [_by_name(row) for row in history]
        names = dict.fromkeys(name for row in rows for name in row)
        history = {name: [row[name] for row in rows if name in row] for name in names}
    found = {str(name): attempt(_as_curve, each) for name, each in _by_name(history).items()}
    curves = [(name, each) for name, each in found.items() if each is not None and each.size]
    return dict(curves[:MAX_CURVES])


def _noted_elsewhere(network: Any) -> Curves:
    """The lists of floats that a network holds, alone or in a record. Its sizes are integers."""

    def is_noted(values: Any) -> bool:
        return isinstance(values, list) and any(isinstance(v, float | np.floating) for v in values)

    held = attributes_of(getattr(network, "inner", network))
    found = [_curves_in({name: each for name, each in held.items() if is_noted(each)})]
    for each in held.values():
        if isinstance(each, list):  # it may have a row for each epoch
            inside = [[*_by_name(row).values()] for row in each if isinstance(row, Mapping | tuple)]
        else:
            inside = [*(attempt(_by_name, each) or {}).values()]
        if any(map(is_noted, inside)):
            found.append(_curves_in(each))
    return max(found, key=len)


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
