"""Lends a layer a right activation or a missing method, so that what uses it can be judged.

A derivative is usually written with the function itself, and is then wrong through no fault of its
own. One that is wrong apart from that is left as it is.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from activation_functions import APPLIES, DERIVES, FUNCTIONS, ActivationFunction
from holdings import attributes_of
from interface import attempt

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
        for attribute, theirs in _activations_of(layer).items():
            if _misleads_its_derivative(theirs, name):
                object.__setattr__(
                    getattr(layer, "inner", layer), attribute, ActivationFunction(name)
                )


def stand_in(layers: list[Any], method: str) -> bool:
    """Give each layer a method that merely changes its argument. Say whether that could be done."""
    try:
        for layer in layers:
            getattr(layer, method)
            setattr(layer, method, lambda given, *_, **__: given / 2)
    except AttributeError:
        return False
    return True


def _activations_of(layer: Any) -> dict[str, Any]:
    held = attributes_of(getattr(layer, "inner", layer))
    return {
        name: each for name, each in held.items() if type(each).__name__ == "ActivationFunction"
    }


def gives_sigmoid_for(layer: Any, name: str) -> bool:
    """Whether the layer's `ActivationFunction` is a sigmoid even when asked for this name."""
    function, slope = FUNCTIONS["sigmoid"]
    for theirs in _activations_of(layer).values():
        asked = attempt(type(theirs), name)
        a, derivative = _at_z(asked, "apply", APPLIES), _at_z(asked, "derivative", DERIVES)
        if a is not None and derivative is not None and np.allclose(a, function(Z, 0)):
            return any(np.allclose(derivative, slope(each, 0)) for each in (a, Z))
    return False
