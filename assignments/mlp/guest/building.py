"""Builds a student's layers and networks with given weights."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from holdings import put, replace_number

USUAL_RATE = 0.4375
"""One that no constructor refuses, and that nothing else in a network equals."""


def _with_rate(make: Callable[[float], Any], rate: float) -> Any:
    """A constructor may well refuse the large and tiny rates that only these checks ask for."""
    try:
        return make(rate)
    except Exception:
        if 1e-3 < rate < 1:
            raise
    made = make(USUAL_RATE)
    replace_number(made, USUAL_RATE, rate)
    return made


def layer_built(layer_class: Any, W: Any, b: Any, activation: str, rate: float) -> Any:
    """A new layer with this W and b."""
    sizes = W.shape[::-1]
    layer = _with_rate(lambda r: layer_class(*sizes, activation=activation, learning_rate=r), rate)
    load([layer], [(W, b)])
    return layer


def built(network_class: Any, weights: Any, activation: str, rate: float) -> tuple[Any, Any]:
    """A new network whose layers have these W and b, and its layers."""
    sizes = [weights[0][0].shape[1], *(len(W) for W, _ in weights)]
    network = _with_rate(
        lambda r: network_class(sizes, activation=activation, learning_rate=r), rate
    )
    layers = listed(network.couches)
    if isinstance(layers, list) and len(layers) == len(weights):
        load(layers, weights)
    return network, layers


def listed(layers: Any) -> Any:
    """A network's layers as a list, if they are in any kind of collection."""
    if isinstance(layers, Mapping):
        return list(layers.values())
    return list(layers) if isinstance(layers, Iterable) or hasattr(layers, "__len__") else layers


def load(layers: Any, weights: Any) -> None:
    for layer, (W, b) in zip(layers, weights, strict=True):
        wake(layer, W.shape[1])
        put(layer, "weights", W.copy())
        put(layer, "bias", b.copy())


def reload(network: Any, weights: Any) -> None:
    """Give these W and b to the layers that a network has now."""
    load(listed(network.couches), weights)


def weights_in(network: Any) -> list[tuple[Any, Any]]:
    """W and b of the layers that it has now: a step may have made new ones."""
    return [(each.weights, each.bias) for each in listed(network.couches)]


def first_weights(layer_class: Any, inputs: int, neurons: int) -> Any:
    """The weights with which a new layer starts."""
    layer = layer_class(inputs, neurons)
    wake(layer, inputs)
    return layer.weights


def wake(layer: Any, inputs: int) -> None:
    """Use a layer once if it draws its weights only then."""
    if getattr(layer, "weights", 0) is None:
        with suppress(Exception):
            layer.forward(np.zeros((inputs, 1)))
