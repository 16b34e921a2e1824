"""The earlier lab's ActivationFunction, for students who did not hand theirs in again.

Their layer was written against a class that we cannot see. So this one answers to the usual
method names, and its derivative takes either z or the activation f(z).
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable

import numpy as np

APPLIES = re.compile(r"appl|activ|forward|comput|calc|eval|f[uo]nc|call|value|^fn?$")
DERIVES = re.compile(r"d[eé]riv|grad|prime|backward|slope|^df?$|^d_")

Formula = Callable[[np.ndarray, float], np.ndarray]
# For each name: f, and f′ written in terms of a = f(z).
FUNCTIONS: dict[str, tuple[Formula, Formula]] = {
    "sigmoid": (lambda z, _: 0.5 + 0.5 * np.tanh(0.5 * z), lambda a, _: a - a * a),
    "tanh": (lambda z, _: np.tanh(z), lambda a, _: 1 - a * a),
    "leaky_relu": (lambda z, k: np.where(z > 0, z, k * z), lambda a, k: np.where(a > 0, 1.0, k)),
    "relu": (lambda z, _: np.maximum(z, 0.0), lambda a, _: (a > 0) * 1.0),
    "heaviside": (lambda z, _: (z >= 0) * 1.0, lambda a, _: 0.0 * a),
    "linear": (lambda z, _: z + 0.0, lambda a, _: 0.0 * a + 1),
    "softmax": (lambda z, _: np.exp(z - np.logaddexp.reduce(z, axis=0)), lambda a, _: a - a * a),
}


class ActivationFunction:
    def __init__(self, name: str = "sigmoid", alpha: float = 0.01) -> None:
        self.name, self.alpha = name.lower(), alpha
        if self.name not in FUNCTIONS:
            raise ValueError(f"unknown activation {name!r}")
        # Several, in case the layers of a network share one instance.
        self._recent: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=8)

    def apply(self, z: np.ndarray) -> np.ndarray:
        a = FUNCTIONS[self.name][0](np.asarray(z), self.alpha)
        self._recent.appendleft((z, a))
        return a

    __call__ = apply

    def derivative(self, value: np.ndarray) -> np.ndarray:
        """f′(z), given z, or given an activation that `apply` has just returned."""
        function, slope = FUNCTIONS[self.name]
        for z, a in self._recent:
            if value is z:
                break
            if value is a or np.array_equal(value, a):
                return slope(a, self.alpha)
        return slope(function(np.asarray(value), self.alpha), self.alpha)

    def __getattr__(self, method: str) -> Callable[[np.ndarray], np.ndarray]:
        """`activate`, `grad`, `sigmoid_derivative` and the like."""
        named = next((name for name in FUNCTIONS if name in method), None)
        if method.startswith("_") or not (
            named or APPLIES.search(method) or DERIVES.search(method)
        ):
            raise AttributeError(f"the supplied ActivationFunction has no {method!r}")
        target = ActivationFunction(named, self.alpha) if named and named != self.name else self
        found = target.derivative if DERIVES.search(method) else target.apply
        setattr(self, method, found)
        return found
