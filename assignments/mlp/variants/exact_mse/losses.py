import numpy as np


class MeanSquaredError:
    def value(self, target, output):
        return float(np.mean(np.power(output - target, 2)))

    def gradient(self, target, output):
        return 2.0 * (output - target) / output.size
