"""Unit tests of the two `backward` methods. Run them with `pytest`."""

import numpy as np
import pytest
from couche import CoucheNeurones
from perceptron_multicouches import PerceptronMultiCouches


def slopes(loss, values, h=1e-6):
    """∂loss/∂values by central differences, moving one value at a time."""
    result = np.zeros_like(values)
    for index in np.ndindex(values.shape):
        middle = values[index]
        values[index] = middle + h
        above = loss()
        values[index] = middle - h
        result[index] = (above - loss()) / (2 * h)
        values[index] = middle
    return result


def test_a_layer_passes_back_the_gradient_from_before_its_step():
    np.random.seed(0)
    layer = CoucheNeurones(4, 2, "tanh", learning_rate=1.0)
    X, incoming = np.random.randn(4, 3), np.random.randn(2, 3)
    expected = slopes(lambda: np.sum(incoming * layer.forward(X)), X)
    layer.forward(X)
    np.testing.assert_allclose(layer.backward(incoming), expected, atol=1e-7)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize("name", ["weights", "bias"])
def test_every_parameter_steps_down_the_slope_of_the_loss(activation, name):
    np.random.seed(0)
    network = PerceptronMultiCouches([4, 6, 5, 2], learning_rate=0.8, activation=activation)
    for layer in network.couches:
        layer.bias = np.random.randn(*layer.bias.shape)
    X, y = np.random.randn(7, 4), np.random.rand(7, 2)

    def loss():
        return 0.5 * np.sum((network.forward(X) - y) ** 2)

    before = [getattr(layer, name) for layer in network.couches]
    expected = [values - 0.8 * slopes(loss, values) for values in before]
    network.backward(X, y, network.forward(X))
    for layer, values in zip(network.couches, expected, strict=True):
        np.testing.assert_allclose(getattr(layer, name), values, atol=1e-7)


def test_training_solves_xor():
    np.random.seed(0)
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0], [1], [1], [0]])
    network = PerceptronMultiCouches([2, 8, 1], learning_rate=2.0)
    network.fit(X, y, epochs=600, verbose=False)
    np.testing.assert_allclose(network.predict(X), y, atol=0.2)
