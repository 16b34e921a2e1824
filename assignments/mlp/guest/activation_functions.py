"""The earlier lab's ActivationFunction, for students who did not hand theirs in again.

Their layer was written against a class that we cannot see. So this one answers to the usual
method names, and its derivative takes either z or the activation f(z).
"""

import numpy as np

APPLY = ("activate", "activation", "forward", "compute", "evaluate", "function", "func", "f")
APPLY += ("call", "appliquer", "activer", "calculer", "fonction", "__call__")
DERIVATIVE = ("derivate", "derive", "deriv", "derivee", "dérivée", "deriver", "grad", "gradient")
DERIVATIVE += ("prime", "df", "backward", "apply_derivative", "compute_derivative")
DERIVATIVE += ("get_derivative", "activation_derivative")

# For each name: f, and f′ written in terms of a = f(z).
FUNCTIONS = {
    "sigmoid": (lambda z, _: 0.5 + 0.5 * np.tanh(0.5 * z), lambda a, _: a - a * a),
    "tanh": (lambda z, _: np.tanh(z), lambda a, _: 1 - a * a),
    "relu": (lambda z, _: np.maximum(z, 0.0), lambda a, _: (a > 0) * 1.0),
    "leaky_relu": (lambda z, k: np.where(z > 0, z, k * z), lambda a, k: np.where(a > 0, 1.0, k)),
    "heaviside": (lambda z, _: (z >= 0) * 1.0, lambda a, _: 0.0 * a),
    "linear": (lambda z, _: z + 0.0, lambda a, _: 0.0 * a + 1),
    "softmax": (lambda z, _: np.exp(z - np.logaddexp.reduce(z, axis=0)), lambda a, _: a - a * a),
}


class ActivationFunction:
    def __init__(self, name="sigmoid", alpha=0.01):
        self.name, self.alpha = name.lower(), alpha
        if self.name not in FUNCTIONS:
            raise ValueError(f"unknown activation {name!r}")
        self._last = (None, None)

    def apply(self, z):
        a = FUNCTIONS[self.name][0](np.asarray(z), self.alpha)
        self._last = (z, a)
        return a

    def derivative(self, value):
        """f′(z), given z, or given the very activation that `apply` last returned."""
        function, slope = FUNCTIONS[self.name]
        z, a = self._last
        is_activation = value is a or (value is not z and np.array_equal(value, a))
        return slope(a if is_activation else function(np.asarray(value), self.alpha), self.alpha)


for _name in APPLY:
    setattr(ActivationFunction, _name, ActivationFunction.apply)
for _name in DERIVATIVE:
    setattr(ActivationFunction, _name, ActivationFunction.derivative)
