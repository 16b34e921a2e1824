"""Faults put into the student's own forward methods, to see whether their tests notice.

Each spoils one thing and leaves the rest right, so a test of shapes catches no wrong value.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, wraps
from typing import Any

import numpy as np
from building import built, layer_built, listed
from holdings import put
from interface import LAYER, NETWORK, Habits, attempt, namespace

LAYER_VALUES = ("layer-bias", "layer-activation")
MAX_EPOCHS = 3
MAX_CALLS = {"forward": 2000, "backward": 100}
"""Of a layer's methods, in one run of a test. Past that, it is a training run."""


class FaultRun:
    def __init__(self) -> None:
        self.reset(None)

    def reset(self, fault: str | None) -> None:
        self.fault, self.cut_short = fault, False
        self.reached: set[str] = set()
        self.calls = dict.fromkeys(MAX_CALLS, 0)
        self.inside: list[str] = []

    def meets(self, fault: str) -> bool:
        """Training is left alone: a crash in it would pass for a test's own finding."""
        if "training" in self.inside:
            return False
        self.reached.add(fault)
        return fault == self.fault

    def count(self, method: str) -> None:
        self.calls[method] += 1
        if self.calls[method] > MAX_CALLS[method]:
            self.cut_short = True
            raise namespace.tests.Enough

    def within(self, place: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        self.inside.append(place)
        try:
            return function(*args, **kwargs)
        finally:
            self.inside.pop()


def start(fault: str | None) -> FaultRun:
    run = _installed()
    run.reset(fault)
    return run


@cache
def _installed() -> FaultRun:
    run = FaultRun()
    for name, method, wrapper in (
        (LAYER, "forward", _layer_forward),
        (LAYER, "backward", _layer_backward),
        (NETWORK, "forward", _network_forward),
        (NETWORK, "train_epoch", _training),
        (NETWORK, "fit", _fit),
    ):
        with suppress(Exception):  # the tests of the other class still count
            theirs = namespace.payload["members"].get(name, {}).get(method, method)
            _wrap(namespace.renamed(name), theirs, wrapper, run)
    return run


def _wrap(cls: type, name: str, wrapper: Callable[..., Any], run: FaultRun) -> None:
    real = getattr(cls, name)

    @wraps(real)
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return wrapper(run, real, self, *args, **kwargs)

    for alias in [name, *(key for key, value in vars(cls).items() if value is real)]:
        setattr(cls, alias, method)


def _habits(name: str) -> Habits:
    conventions: dict[str, Habits] = namespace.payload["conventions"]
    return conventions.get(name, {})


def _first(args: tuple[Any, ...], kwargs: dict[str, Any]) -> np.ndarray:
    return np.asarray(next(iter([*args, *kwargs.values()])))


def _misshapen(output: Any) -> np.ndarray:
    array = np.asarray(output)
    return array.T if array.T.shape != array.shape else array.ravel()


def _seen(layer: Any, X: np.ndarray, output: Any) -> Any:
    """The layer, or a view that has its `weights` and `bias` if it stores them in its own way."""
    if not _habits(LAYER).get("stored_in"):
        return layer
    from views import Layer

    axis = int("forward" in _habits(LAYER)["transposed"])
    return Layer(layer, _habits(LAYER), sizes=(X.shape[axis], np.shape(output)[axis]))


def _layer_forward(
    run: FaultRun, real: Callable[..., Any], layer: Any, /, *args: Any, **kwargs: Any
) -> Any:
    run.count("forward")
    output = real(layer, *args, **kwargs)
    if "experiment" in run.inside:
        return output
    seen = _seen(layer, _first(args, kwargs), output) if run.fault in LAYER_VALUES else layer
    if run.meets("layer-bias") and isinstance(
        bias := run.within("experiment", getattr, seen, "bias", None), np.ndarray
    ):
        kept = bias.copy()
        put(seen, "bias", np.zeros_like(bias))
        try:
            return real(layer, *args, **kwargs)
        finally:
            put(seen, "bias", kept)
    if run.meets("layer-activation"):
        z: Any = getattr(layer, "last_z", None)
        if np.shape(z) != np.shape(output):
            z = run.within(
                "experiment", attempt, lambda: seen.weights @ _first(args, kwargs) + seen.bias
            )
        output = output if z is None else z
        attempt(setattr, layer, "last_activation", output)
    if not run.inside and run.meets("layer-shape"):
        output = _misshapen(output)
    return output


@contextmanager
def _last_layer_unseen(network: Any) -> Iterator[None]:
    """That layer still runs, to give the output's shape. A test's spy on it must not see that."""
    last = attempt(lambda: listed(network.couches)[-1])
    own = getattr(last, "__dict__", {}) if hasattr(type(last), "forward") else {}
    spy = {"forward": own.pop("forward")} if "forward" in own else {}
    try:
        yield
    finally:
        own.update(spy)


def _network_forward(
    run: FaultRun, real: Callable[..., Any], network: Any, /, *args: Any, **kwargs: Any
) -> Any:
    with _last_layer_unseen(network) if run.fault == "network-layer" else nullcontext():
        output = run.within("network", real, network, *args, **kwargs)
    if run.meets("network-layer"):
        columns = "forward" in _habits(NETWORK).get("transposed", ())
        values = _first(args, kwargs) if columns else _first(args, kwargs).T
        rows = "forward" in _habits(LAYER).get("transposed", ())
        with suppress(Exception):
            for layer in listed(network.couches)[:-1]:
                values = layer.forward(values.T).T if rows else layer.forward(values)
        shape = np.shape(output) if columns else np.shape(output)[::-1]
        output = np.resize(values, shape) if columns else np.resize(values, shape).T
    return _misshapen(output) if run.meets("network-shape") else output


def _layer_backward(run: FaultRun, real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    run.count("backward")
    return real(*args, **kwargs)


def _training(run: FaultRun, real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return run.within("training", real, *args, **kwargs)


def _fit(run: FaultRun, real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    from arguments import Arguments

    call = inspect.signature(real).bind(*args, **kwargs)
    call.apply_defaults()
    epochs = Arguments(real, "network.fit").names.get("epochs", "")
    if isinstance(call.arguments.get(epochs), int) and call.arguments[epochs] > MAX_EPOCHS:
        call.arguments[epochs], run.cut_short = MAX_EPOCHS, True
    return _training(run, real, *call.args, **call.kwargs)


def computes() -> list[str]:
    """Which of `layer` and `network` have a `forward` whose output depends on the weights."""

    def output_with(kind: str, weight: float) -> np.ndarray:
        W, b = np.full((1, 1), weight), np.zeros((1, 1))
        if kind == "layer":
            theirs = layer_built(namespace.get(LAYER), W, b, "sigmoid", 0.5)
        else:
            theirs = built(namespace.get(NETWORK), [(W, b), (W, b)], "sigmoid", 0.5)[0]
        return np.array(theirs.forward(np.ones((1, 1))))

    def is_idle(kind: str) -> bool:
        return np.array_equal(output_with(kind, 0.5), output_with(kind, -2.0))

    # If we cannot call it, their tests still may.
    return [kind for kind in ("layer", "network") if not attempt(is_idle, kind)]
