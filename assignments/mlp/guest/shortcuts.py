"""A few calls in one, since each call from the judge costs more than a tiny network does."""

from contextlib import suppress
from typing import Any

import numpy as np
from building import USUAL_RATE, built, layer_built, weights_in
from holdings import arrays_in, put
from interface import attempt
from stepping import method_of, step

KEPT = ("last_input", "last_z", "last_activation")


def passed(
    network_class: Any, weights: Any, activation: str, rate: float, X: Any
) -> tuple[Any, ...]:
    """A new network, its layers, and its output."""
    network, layers = built(network_class, weights, activation, rate)
    return network, layers, network.forward(X)


def each_passed(network_class: Any, inputs: Any, activation: str) -> list[tuple[Any, ...]]:
    """For each W and b with an X: a new network's layers, its output, and what each layer keeps."""
    found = []
    for weights, X in inputs:
        _, layers, output = passed(network_class, weights, activation, USUAL_RATE, X)
        listed = layers if isinstance(layers, list) else ()
        kept = [[attempt(getattr, layer, name) for name in KEPT] for layer in listed]
        found.append((layers, copied(output), [[*map(copied, own)] for own in kept]))
    return found


def copied(value: Any) -> Any:
    """An array as it is now: their code may use it again for the next network."""
    return value.copy() if isinstance(value, np.ndarray) else value


def stepped(network_class: Any, network: Any, X: Any, y: Any, output: Any) -> list[tuple[Any, Any]]:
    """W and b after one step."""
    step(network, method_of(network_class), X, y, output)
    return weights_in(network)


def handed(
    network_class: Any,
    weights: Any,
    activation: str,
    rate: float,
    X: Any,
    y: Any,
    values: Any,
    lends: bool,
) -> tuple[Any, ...]:
    """A new network, its layers, and W and b after a step from this forward pass."""
    from lending import lend

    network, layers = built(network_class, weights, activation, rate)
    if lends:
        lend(layers, [activation] * (len(layers) - 1) + ["sigmoid"])
    if method_of(network_class) != "backward":
        hand_over(network, layers, values)
    return network, layers, stepped(network_class, network, X, y, keep(layers, values))


def outputs_with(network: Any, layer: Any, name: str, values: Any, X: Any) -> list[Any]:
    """The network's output with each of these values for one of a layer's arrays."""
    before, outputs = np.array(getattr(layer, name)), []
    for value in values:
        put(layer, name, value.copy())
        outputs.append(np.array(network.forward(X.copy())))
    put(layer, name, before)
    return outputs


def nudged(
    network_class: Any, weights: Any, rate: float, X: Any, error: Any, layer: Any
) -> tuple[Any, ...]:
    """A new network, its layers, its output, and W and b after a step to `error` below that."""
    network, layers = built(network_class, weights, "sigmoid", rate)
    if layer is not None:
        network.couches = layers = [layer]
    output = np.array(network.forward(X), dtype=float)
    if output.shape == error.shape:
        step(network, method_of(network_class), X, output - error, output.copy())
    return network, layers, output, weights_in(network)


def hand_over(network: Any, layers: Any, values: Any) -> None:
    """From now on, `forward` gives each layer's input, z and a from `values`."""
    network.forward = lambda *_, **__: keep(layers, values)


def keep(layers: Any, values: Any) -> Any:
    """Give each layer its input, z and a from `values`, and give the network's output."""
    for layer, kept in zip(layers, values, strict=True):
        for name, value in zip(KEPT, kept, strict=True):
            with suppress(AttributeError):  # it keeps them in its own way
                setattr(layer, name, np.array(value))
    return np.array(values[-1][2].T)


def holds(layer: Any, *values: np.ndarray) -> bool:
    """Whether a layer has each of these arrays somewhere, under any name."""
    arrays = arrays_in(getattr(layer, "inner", layer))
    arrays += [array.T for array in arrays]
    return all(
        any(a.shape == value.shape and np.allclose(a, value, atol=1e-5) for a in arrays)
        for value in values
    )


def weight_after(
    layer_class: Any, weight: float, x: float, error: float, activation: str, rate: float
) -> Any:
    """The weights of a lone neuron with no bias, after one step."""
    layer = layer_built(layer_class, np.array([[weight]]), np.zeros((1, 1)), activation, rate)
    layer.forward(np.array([[x]]))
    layer.backward(np.array([[error]]))
    return layer.weights
