"""Steps of networks with one neuron a layer, from which single factors of the gradient are read."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from assignment.lab.answers import ACTIVATIONS, narrow, one
from assignment.lab.forward_probes import Z, activated, kept_values
from assignment.lab.rig import (
    Array,
    Case,
    Update,
    Weights,
    completed,
    layer_with,
    pieces,
    step_to,
)
from assignment.lab.unwritten import needs_written

from grader.judge import (
    FAILURES,
    Failure,
    Remote,
    StudentError,
    close,
    fail,
    msg,
    numbers,
    once,
    read,
)

# f′ at Z.
SLOPES = {"sigmoid": (0.22171287, 0.17789444), "tanh": (0.63473959, 0.30502), "relu": (1.0, 0.0)}
FIRST_WEIGHT, SMALL_ERROR = 0.25, 0.01
SINGLE_INPUT, SINGLE_ERROR = 1.4, 0.25
SLIGHT_ERROR = 0.001


def needs_kept(student: Any, *methods: str) -> None:
    """A step made from wrongly kept values would only show that mistake again."""
    needs_written(student, *methods)
    if "wrong" in kept_values(student).values():
        fail(msg("evidence.kept"))


def after_slight_step(student: Any, weights: Weights) -> list[tuple[float, float]]:
    """The w and b that `couches` holds, after a step too small to change any of them much."""
    needs_kept(student, "forward", "backward")
    theirs = student.PerceptronMultiCouches
    reply = student["shortcuts.nudged"](theirs, weights, 1.0, one(1.0), one(SLIGHT_ERROR), None)
    now = pieces(reply, 4)[3]
    return [_neuron(each) for each in pieces(now, len(now) if isinstance(now, list) else 0)]


def _neuron(parameters: Any) -> tuple[float, float]:
    w, b = numbers([numbers(each).sum() for each in pieces(parameters, 2)])
    return float(w), float(b)


@once
def replaced(student: Any) -> tuple[float, float] | None:
    """A neuron's w and b after a slight step, if either has lost the value that it had."""
    start, found = (one(0.5), one(0.3)), []
    with suppress(Failure, StudentError):
        needs_kept(student, "CoucheNeurones.forward", "CoucheNeurones.backward")
        layer = layer_with(student, *start)
        layer.forward(one(1.0))
        layer.backward(one(SLIGHT_ERROR))
        found.append(_neuron(read([layer], "weights", "bias")[0]))
    with suppress(Failure, StudentError):  # the update may be the network's
        found += after_slight_step(student, [start])
    return next((each for each in found if min(map(abs, each)) < 5 * SLIGHT_ERROR), None)


@once
def reordered(student: Any) -> list[int] | None:
    """Which of three layers `couches` holds after a step, if no longer 1, 2 and 3."""
    start, order = np.array([0.5, 0.75, 1.25]), None
    with suppress(Failure, StudentError):
        left = [w for w, _ in after_slight_step(student, narrow(*start))]
        places = [int(np.abs(start - w).argmin()) for w in left]
        if np.allclose(left, start[places], atol=5 * SLIGHT_ERROR) and places != [0, 1, 2]:
            order = [place + 1 for place in places]
    return order


def needs_step(student: Any, *methods: str) -> None:
    """A step is read as the change in the weights, so they must build on what they were."""
    needs_kept(student, *methods)
    if replaced(student):
        fail(msg("evidence.update-base"))


def nudge(
    student: Any, weights: Weights, X: Array, error: Array, rate: float = 1.0, layer: Any = None
) -> Update:
    """The change after one step in which the output is `error` above its target.

    `layer`, if given, replaces the network's own single layer.
    """
    needs_step(student, "forward", "backward")
    if len(weights) > 1 and reordered(student) is not None:
        fail(msg("mlp.layers-changed"))
    theirs = student.PerceptronMultiCouches
    reply = student["shortcuts.nudged"](theirs, weights, rate, X, error, layer)
    network, layers, output, now = pieces(reply, 4)
    if not all(isinstance(each, Remote) for each in (network, *pieces(layers, len(weights)))):
        fail(msg("mlp.not-layers"))
    case = Case(weights, X, numbers(output, shape=error.shape) - error, rate)
    step = completed(student, network, case, step_to(now, case))
    return Update([rate * W for W in step.weights], [rate * b for b in step.bias])


def lone_step(student: Any, activation: str, x: float, error: float, rate: float = 1.0) -> float:
    """What one step takes away from the weight, 0.5, of a layer on its own."""
    after = student["shortcuts.weight_after"](
        student.CoucheNeurones, 0.5, x, error, activation, rate
    )
    return 0.5 - float(numbers(after, shape=(1, 1)).item())


@once
def single(student: Any) -> tuple[float, float]:
    """δ as the weight's step shows it, and the bias's step, in a network of one neuron."""
    step = nudge(student, narrow(0.5), one(SINGLE_INPUT), one(SINGLE_ERROR))
    return step.weights[0].item() / SINGLE_INPUT, step.bias[0].item()


@once
def slopes(student: Any) -> dict[str, tuple[float, ...]]:
    """Their f′ at Z, for each activation with which a step can be made."""
    needs_step(student, "CoucheNeurones.forward", "CoucheNeurones.backward")
    found = _slopes(student, alone=True)
    if not np.any(list(found.values())):
        # The update is made by the network, whose loss may have the factor 2.
        found = _slopes(student, alone=False)
        halves = [(abs(values[0]) / 2, SLOPES[name][0]) for name, values in found.items()]
        if any(close(half, true) for half, true in halves):
            found = {name: tuple(s / 2 for s in values) for name, values in found.items()}
    # A layer may take −∂L/∂a and add its step. The direction has a probe of its own.
    sign = -1 if sum(np.sign(values[0]) for values in found.values()) < 0 else 1
    return {name: tuple(sign * s + 0.0 for s in values) for name, values in found.items()}


def _slopes(student: Any, alone: bool) -> dict[str, tuple[float, ...]]:
    weights, error, found = narrow(0.5), 0.1, {}

    def slope(name: str, x: float) -> float:
        if alone:
            change = lone_step(student, name, x, error)
        else:
            layer = layer_with(student, *weights[0], name)
            change = nudge(student, weights, one(x), one(error), layer=layer).weights[0].item()
        return round(float(change) / (error * x), 6)

    for name in ACTIVATIONS:
        with suppress(*FAILURES):
            found[name] = tuple(slope(name, 2 * float(z)) for z in Z[0])
    return found


@dataclass(frozen=True)
class TwoLayerStep:
    """A step of two layers whose z are Z's values. `first` and `second` are δ, read in W."""

    second_weight: float
    first: float
    second: float
    second_bias: float


@once
def pair(
    student: Any, errors: tuple[float, ...] = (SMALL_ERROR,), rate: float = 1.0
) -> TwoLayerStep:
    """One sample, repeated with each of these errors."""
    x, a = Z[0, 0] / FIRST_WEIGHT, activated(student, "sigmoid")[0, 0]
    weights, error = narrow(FIRST_WEIGHT, Z[0, 1] / a), np.reshape(errors, (-1, 1))
    step = nudge(student, weights, np.full(error.shape, x), error, rate)
    first, second = np.ravel(step.weights)
    if second == 0:
        fail(msg("mlp.did-not-move", layer=2))
    return TwoLayerStep(*map(float, (Z[0, 1] / a, first / x, second / a, step.bias[1].item())))
