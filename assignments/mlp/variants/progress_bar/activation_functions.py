import numpy as np


class ActivationFunction:
    def __init__(self, name, alpha=0.01):
        self.leak = alpha if name == "leaky_relu" else 0.0
        self.family = name.replace("leaky_", "")

    def compute(self, values):
        result = values
        if self.family == "sigmoid":
            result = 1 / (1 + np.exp(np.negative(values)))
        if self.family == "tanh":
            result = np.tanh(values)
        if self.family == "relu":
            result = np.maximum(values, self.leak * values)
        return result

    def compute_derivative(self, values):
        result = np.ones(values.shape)
        if self.family == "sigmoid":
            result = self.compute(values) * (1 - self.compute(values))
        if self.family == "tanh":
            result = result - self.compute(values) ** 2
        if self.family == "relu":
            result[values <= 0] = self.leak
        return result
