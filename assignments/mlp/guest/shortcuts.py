"""A few calls in one, since each call from the judge costs more than a tiny network does."""

from typing import Any

import numpy as np


def built(network_class: Any, sizes: list[int], **options: Any) -> tuple[Any, Any]:
    """A new network, and its layers."""
    network = network_class(sizes, **options)
    return network, network.couches


def weight_after(layer_class: Any, weight: float, x: float, error: float, **options: Any) -> Any:
    """The weights of a lone neuron with no bias, after one step."""
    layer = layer_class(1, 1, **options)
    layer.weights, layer.bias = np.array([[weight]]), np.zeros((1, 1))
    layer.forward(np.array([[x]]))
    layer.backward(np.array([[error]]))
    return layer.weights


def nudged(network: Any, layers: list[Any], X: Any, error: Any) -> tuple[Any, list[Any]]:
    """The output, and each layer's W and b after a step towards `error` below that output."""
    output = np.array(network.forward(X), dtype=float)
    if output.shape == error.shape:
        network.backward(X, output - error, output.copy())
    return output, [(layer.weights, layer.bias) for layer in layers]
