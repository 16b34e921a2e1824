"""Unit tests of the two `forward` methods. Run them with `pytest`."""

import math

import numpy as np
import pytest
from couche import CoucheNeurones
from perceptron_multicouches import PerceptronMultiCouches

# Written apart from ActivationFunction, so that a fault in it cannot hide.
FUNCTIONS = {
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "tanh": math.tanh,
    "relu": lambda z: max(z, 0.0),
}

# Three inputs, two neurons and four samples: no two sizes are equal, so a transpose shows.
X = np.array([[1.0, 0.0, -1.0, 2.0], [0.0, 1.0, 2.0, -1.0], [1.0, 0.0, 0.5, 0.0]])
Z = np.array([[2.75, -0.75, -1.25, 2.25], [-0.5, -0.25, -1.5, 1.25]])


def known_layer(activation):
    layer = CoucheNeurones(3, 2, activation)
    layer.weights = np.array([[0.5, -1.0, 2.0], [1.0, 0.25, -1.0]])
    layer.bias = np.array([[0.25], [-0.5]])
    return layer


@pytest.mark.parametrize("samples", [1, 5])
def test_a_layer_gives_one_column_for_each_sample(samples):
    assert CoucheNeurones(3, 2).forward(np.ones((3, samples))).shape == (2, samples)


@pytest.mark.parametrize("activation", FUNCTIONS)
def test_a_layer_applies_its_activation_to_the_weighted_sum(activation):
    expected = [[FUNCTIONS[activation](z) for z in row] for row in Z]
    np.testing.assert_allclose(known_layer(activation).forward(X), expected)


def test_a_zero_input_leaves_only_the_bias():
    np.testing.assert_allclose(known_layer("relu").forward(np.zeros((3, 1))), [[0.25], [0.0]])


def test_a_layer_keeps_what_backward_needs():
    layer = known_layer("tanh")
    output = layer.forward(X)
    np.testing.assert_allclose(layer.last_input, X)
    np.testing.assert_allclose(layer.last_z, Z)
    np.testing.assert_allclose(layer.last_activation, output)


@pytest.mark.parametrize("samples", [1, 7])
def test_a_network_gives_one_row_for_each_sample(samples):
    network = PerceptronMultiCouches([4, 6, 5, 2])
    assert network.forward(np.ones((samples, 4))).shape == (samples, 2)


@pytest.mark.parametrize("activation", FUNCTIONS)
def test_a_network_goes_through_every_layer_and_ends_with_a_sigmoid(activation):
    rng = np.random.default_rng(0)
    network = PerceptronMultiCouches([3, 3, 3, 3], activation=activation)
    sample = rng.normal(size=3)
    expected = sample
    for layer, name in zip(network.couches, [activation, activation, "sigmoid"], strict=True):
        layer.weights, layer.bias = rng.normal(size=(3, 3)), rng.normal(size=(3, 1))
        expected = [FUNCTIONS[name](z) for z in layer.weights @ expected + layer.bias[:, 0]]
    np.testing.assert_allclose(network.forward(sample.reshape(1, 3)), [expected])
