"""Calls a function that builds on the student's activations, so that a wrong one costs once."""

from collections.abc import Callable
from typing import Any

import numpy as np

theirs = globals()["__namespace__"].get

RIGHT: dict[str, Callable[[Any], Any]] = {
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
    "relu": lambda z: 0.5 * (z + np.abs(z)),
}
Z = np.array([[-2.0, 0.5, 1.0], [3.0, -1.0, 0.25]])


def _is_wrong(name: str) -> bool:
    try:
        got = theirs(name)(Z.copy())
        return np.shape(got) != Z.shape or not np.allclose(got, RIGHT[name](Z), atol=1e-4)
    except Exception:
        return True


def call(name: str, *arguments: Any) -> Any:
    """Their function of this name, with a right activation in place of each that is wrong."""
    function = theirs(name)
    scope = getattr(function, "__globals__", {})
    lent = {each: right for each, right in RIGHT.items() if _is_wrong(each)}
    scope.update(lent)
    try:
        return function(*arguments)
    finally:
        for each in lent:
            scope.pop(each, None)  # the loader finds theirs again when it is next read
