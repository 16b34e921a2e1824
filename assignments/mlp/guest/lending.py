"""Lends a layer a right activation, so that a wrong one costs in the forward pass alone.

A derivative is usually written with the function itself, and is then wrong through no fault of its
own. One that is wrong apart from that is left as it is.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from activation_functions import APPLIES, DERIVES, FUNCTIONS, ActivationFunction

Z = np.array([[-2.0, 0.5, 1.0], [1.5, -1.0, 0.25]])


def _at_z(owner: Any, method: str, like: re.Pattern[str]) -> np.ndarray | None:
    """What the method of that name gives, or else the first that is named alike."""
    names = (name for name in dir(type(owner)) if like.search(name) and name[0] != "_")
    try:
        got = getattr(owner, method if hasattr(owner, method) else next(names))(Z.copy())
        return np.broadcast_to(np.asarray(got, dtype=float), Z.shape)
    except Exception:
        return None


def _misleads_its_derivative(theirs: Any, name: str) -> bool:
    function, slope = FUNCTIONS[name]
    a, derivative = _at_z(theirs, "apply", APPLIES), _at_z(theirs, "derivative", DERIVES)
    if a is None or derivative is None:
        return a is None and derivative is None
    return not np.allclose(a, function(Z, 0)) and np.allclose(derivative, slope(a, 0))


def lend(layers: list[Any], names: list[str]) -> None:
    for layer, name in zip(layers, names, strict=True):
        held = getattr(getattr(layer, "inner", layer), "__dict__", {})
        for attribute, theirs in held.items():
            if type(theirs).__name__ == "ActivationFunction" and _misleads_its_derivative(
                theirs, name
            ):
                held[attribute] = ActivationFunction(name)
