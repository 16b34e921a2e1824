"""The adapter: lets checks reach a layer and a network that have another interface.

Most hand-ins keep to the sheet, so the modules that do the work are imported only when needed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from holdings import put

T = TypeVar("T")
Habits = dict[str, Any]
"""How one of the student's classes departs from the sheet."""
Place = Sequence[str]
"""A file, and a name in it."""

LAYER, NETWORK = "CoucheNeurones", "PerceptronMultiCouches"
namespace = globals()["__namespace__"]


def attempt(function: Callable[..., T], *args: Any, **kwargs: Any) -> T | None:
    try:
        return function(*args, **kwargs)
    except (Exception, SystemExit):
        return None


def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]


def knows(build: Callable[..., Any], activation: str) -> bool:
    """Whether a layer can be run with the activation of this name."""
    output = attempt(lambda: build(2, 2, activation=activation).forward(np.ones((2, 2))))
    return isinstance(output, np.ndarray)


def takes_weights(layer: Any) -> bool:
    """Whether we can set `weights` and `bias`, and the output then follows the weights."""
    X = np.ones((3, 2))
    put(layer, "bias", layer.bias + 0.5)
    before = np.array(layer.forward(X))
    put(layer, "weights", layer.weights + 0.5)
    return not np.array_equal(before, layer.forward(X))


def _is_as_on_the_sheet() -> bool:
    layer = namespace.renamed(LAYER)(3, 4)
    network = namespace.renamed(NETWORK)([3, 4, 2])
    signatures = {
        layer.__init__: "n_input n_neurons activation learning_rate",
        network.__init__: "architecture learning_rate activation",
        network.backward: "X y_true y_pred",
        network.train_epoch: "X y",
        network.fit: "X y X_val y_val epochs verbose",
        network.compute_loss: "y_true y_pred",
        network.compute_accuracy: "y_true y_pred",
    }
    simple = (layer.forward, layer.backward, network.forward, network.predict)
    return (
        all(" ".join(_parameters(method)) == names for method, names in signatures.items())
        and all(len(_parameters(method)) == 1 for method in simple)
        and (layer.weights.shape, layer.bias.shape) == ((4, 3), (4, 1))
        and layer.weights.dtype.kind == "f"
        and layer.forward(np.ones((3, 5))).shape == (4, 5)
        and takes_weights(layer)
        and all(knows(namespace.renamed(LAYER), name) for name in ("sigmoid", "tanh", "relu"))
        and network.forward(np.ones((5, 3))).shape == (5, 2)
        and network.predict(np.ones((5, 3))) is not None
        and all(hasattr(layer, name) for name in ("last_input", "last_z", "last_activation"))
        and [each.weights.shape for each in network.couches] == [(4, 3), (2, 4)]
    )


def recognise(wanting: list[str], candidates: list[Place]) -> dict[str, Any]:
    """What departs from the sheet. `wanting` names the classes that are missing or untouched."""
    if not wanting and attempt(_is_as_on_the_sheet):
        return {}
    from differences import differences

    return differences(wanting, candidates) | {"may_have_options": True}


def is_unturned() -> bool:
    """Whether the network's `forward` has left out both of its transposes."""
    return bool(namespace.payload["conventions"].get(NETWORK, {}).get("unturned"))


def options_off() -> dict[str, Any]:
    """The values that switch off the additions which are on by default, by argument."""
    from options import switched_off

    return switched_off()


def try_out(name: str) -> None:
    """Raises if the class cannot even be built as the sheet says."""
    namespace.get(name)(*((3, 4) if name == LAYER else ([3, 4, 2],)))


@cache
def _switch_off(values: tuple[tuple[str, Any], ...]) -> None:
    from options import switch_off

    switch_off(dict(values))


def adapt(name: str, theirs: type, conventions: dict[str, Habits]) -> Callable[..., Any]:
    """What checks get in place of the student's class."""
    if "options" in conventions:
        _switch_off(tuple(conventions["options"].items()))
    if not conventions.keys() - {"options"}:
        return theirs
    from views import Layer, Network

    layer = conventions.get(LAYER, {})
    view = Layer if name == LAYER else Network
    habits = layer if name == LAYER else conventions.get(NETWORK, {}) | {"layer": layer}
    return lambda *args, **kwargs: view.build(theirs, habits, *args, **kwargs)
