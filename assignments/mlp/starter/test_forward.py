"""Your unit tests of the two `forward` methods. Run them with `python -m pytest`.

A test is a function whose name starts with `test_`. It compares what your code gives with what you
worked out by hand, with `assert` or `np.testing.assert_allclose`. Add as many as you like.
"""

import numpy as np
from couche import CoucheNeurones
from perceptron_multicouches import PerceptronMultiCouches


def test_layer() -> None:
    """Build a layer, choose its weights and bias, and check the shape and values of its output."""
    raise NotImplementedError  # TODO: your test here


def test_network() -> None:
    """Do the same for a network with a hidden layer."""
    raise NotImplementedError  # TODO: your test here
