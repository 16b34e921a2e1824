"""Sets a student's layers and networks to known weights, runs them, and reads what changed.

The student kit holds this folder, so nothing here may compute a forward or backward pass.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.judge import Remote, StudentError, fail, msg, numbers, once, read

Array = NDArray[np.float64]
Weights = Sequence[tuple[Array, Array]]
"""W and b, for each layer."""
Pass = Sequence[tuple[Array, Array, Array]]
"""The input, z and a of each layer, with samples as columns."""

KEPT = ("last_input", "last_z", "last_activation")


@dataclass(frozen=True)
class Case:
    """One descent step to try. X and y have samples as rows."""

    weights: Weights
    X: Array
    y: Array
    rate: float
    activation: str = "sigmoid"

    @property
    def scales(self) -> list[float]:
        """The sheet leaves open the factor 2, and whether to average: all of these are right."""
        m, k = self.y.shape
        return [two / count for two in (1, 2) for count in (1, m, k, m * k)]


@dataclass(frozen=True)
class Update:
    """What one step took away from W and b in each layer, divided by the learning rate."""

    weights: list[Array]
    bias: list[Array]
    way: int = 0
    """How many of the ways to ask for a step, in `descend`, had moved nothing."""

    def moved(self, layer: int) -> bool:
        return moved(self.weights[layer])

    @property
    def is_null(self) -> bool:
        return not any(map(moved, (*self.weights, *self.bias)))


def moved(change: Array) -> bool:
    return bool(np.abs(change).max() > 1e-6)


def layer_with(
    student: Any, W: Array, b: Array, activation: str = "sigmoid", rate: float = 1.0
) -> Any:
    return student["building.layer_built"](student.CoucheNeurones, W, b, activation, rate)


def network_with(
    student: Any, weights: Weights, activation: str = "sigmoid", rate: float = 1.0
) -> tuple[Any, list[Any]]:
    """A network of the student's, and its layers."""
    network, layers = _made(student, "building.built", 2, weights, activation, rate)
    return network, layers


def forward_of(
    student: Any, weights: Weights, X: Array, activation: str = "sigmoid", rate: float = 1.0
) -> tuple[Any, list[Any], Any]:
    """A network of the student's, its layers, and its output for X."""
    network, layers, output = _made(student, "shortcuts.passed", 3, weights, activation, rate, X)
    return network, layers, output


def forwards_of(
    student: Any, inputs: Sequence[tuple[Weights, Array]], activation: str
) -> list[tuple[Any, list[tuple[Any, ...]]]]:
    """For each W and b with an X: a new network's output, and what each of its layers keeps."""
    reply = student["shortcuts.each_passed"](student.PerceptronMultiCouches, inputs, activation)
    found = []
    for each, (weights, _) in zip(pieces(reply, len(inputs)), inputs, strict=True):
        layers, output, kept = pieces(each, 3)
        checked_layers(layers, _sizes_of(weights))
        found.append((output, [pieces(own, len(KEPT)) for own in pieces(kept, len(weights))]))
    return found


def _sizes_of(weights: Weights) -> list[int]:
    return [weights[0][0].shape[1], *(len(W) for W, _ in weights)]


def _made(student: Any, shortcut: str, count: int, weights: Weights, *more: Any) -> list[Any]:
    """The `count` pieces of a shortcut's reply, of which the first are a network and its layers."""
    reply = student[shortcut](student.PerceptronMultiCouches, weights, *more)
    network, layers, *rest = pieces(reply, count)
    if not isinstance(network, Remote):
        fail(msg("mlp.not-layers"))
    return [network, checked_layers(layers, _sizes_of(weights)), *rest]


def output_of(layer: Any, X: Array) -> Any:
    """What a layer computed. That it forgets to return it is paid for in the public checks."""
    output = layer.forward(X)
    if output is None:
        ((kept,),) = read([layer], "last_activation", default=None)
        return kept if isinstance(kept, np.ndarray) and kept.size else None
    return output


def is_absent(kept: Any) -> bool:
    """Whether a kept value is still as a constructor leaves it."""
    return kept is None or (isinstance(kept, np.ndarray) and not kept.size)


@once
def is_unturned(student: Any) -> bool:
    """Whether their network forgets both transposes. The sandbox then makes them for it."""
    return student["interface.is_unturned"]() is True


def first_weights(student: Any, inputs: int, neurons: int) -> Any:
    """The weights with which a new layer of the student's starts."""
    return student["building.first_weights"](student.CoucheNeurones, inputs, neurons)


def as_rows(output: Any) -> Any:
    """A network's single output may come flat, which only the check of shapes makes it pay for."""
    return output[:, None] if isinstance(output, np.ndarray) and output.ndim == 1 else output


def pieces(reply: Any, count: int) -> tuple[Any, ...]:
    """A shortcut runs beside the student's code, so even the form of its reply is not certain."""
    if not isinstance(reply, list | tuple) or len(reply) != count:
        fail(msg("sandbox.garbled"))
    return tuple(reply)


def is_floats(piece: Any) -> bool:
    """Whether a piece of a shortcut's reply is an array of floats. They may not be finite."""
    return isinstance(piece, np.ndarray) and piece.dtype == float and piece.ndim > 0


def checked_layers(layers: Any, sizes: list[int]) -> list[Any]:
    if not isinstance(layers, list | tuple) or len(layers) != len(sizes) - 1:
        fail(msg("mlp.layer-count", sizes=str(sizes), count=len(sizes) - 1))
    if not all(isinstance(layer, Remote) for layer in layers):
        fail(msg("mlp.not-layers"))
    return list(layers)


def load(student: Any, network: Any, weights: Weights) -> None:
    student["building.reload"](network, weights)


def checked_weights(now: Any, before: Weights) -> Weights:
    """W and b for each layer, from a shortcut. They must have kept their shapes."""
    if isinstance(now, list) and len(now) != len(before):
        fail(msg("mlp.layers-changed"))
    after = [pieces(each, 2) for each in pieces(now, len(before))]
    shapes = [[W.shape for W, _ in each if isinstance(W, np.ndarray)] for each in (after, before)]
    if shapes[0] != shapes[1] and sorted(shapes[0]) == sorted(shapes[1]):
        fail(msg("mlp.layers-changed"))
    pairs = zip(after, before, strict=True)
    return [
        (
            numbers(W, msg("q.weights", layer=number), old_W.shape),
            numbers(b, msg("q.bias", layer=number), old_b.shape),
        )
        for number, ((W, b), (old_W, old_b)) in enumerate(pairs, 1)
    ]


def step_since(student: Any, network: Any, case: Case) -> Update:
    """What has been taken away from the case's weights in this network."""
    return step_to(student["building.weights_in"](network), case)


def step_to(now: Any, case: Case) -> Update:
    """`now` is W and b for each layer, as a shortcut gives them."""
    return step_between(case.weights, checked_weights(now, case.weights), case.rate)


def step_between(before: Weights, after: Weights, rate: float) -> Update:
    pairs = list(zip(before, after, strict=True))
    return Update(
        [(old[0] - new[0]) / rate for old, new in pairs],
        [(old[1] - new[1]) / rate for old, new in pairs],
    )


def descend(student: Any, network: Any, case: Case, output: Any, ways: int = 3) -> Update:
    """One step, after `forward` has given `output`."""
    theirs = student.PerceptronMultiCouches
    now = student["shortcuts.stepped"](theirs, network, case.X, case.y, output)
    return completed(student, network, case, step_to(now, case), ways)


def completed(student: Any, network: Any, case: Case, step: Update, ways: int = 3) -> Update:
    """The step, or if nothing has moved, that of `train_epoch` or `fit`.

    The sandbox has already looked for the method that makes a step. A mistake can defeat that.
    """
    later = [("train_epoch", {}), ("fit", {"epochs": 1, "verbose": False})]
    for way, (method, options) in enumerate(later[: ways - 1], 1):
        if not step.is_null:
            break
        with suppress(StudentError):
            # Twice, since the gradient that `backward` has left may be added to the first.
            getattr(network, method)(case.X, case.y, **options)
            load(student, network, case.weights)
            getattr(network, method)(case.X, case.y, **options)
        step = replace(step_since(student, network, case), way=way)
    return step


def step_of(student: Any, case: Case) -> Update:
    network, _, output = forward_of(student, case.weights, case.X, case.activation, case.rate)
    return descend(student, network, case, output)


def step_after(student: Any, case: Case, right: Pass, *, lends: bool) -> Update:
    """The step that their `backward` makes, given a right forward pass.

    `lends` gives it a right activation too, which is fair only if theirs spoils their output.
    """
    network, layers, now = _made(
        student,
        "shortcuts.handed",
        3,
        case.weights,
        case.activation,
        case.rate,
        case.X,
        case.y,
        right,
        lends,
    )
    step = step_to(now, case)
    if step.is_null:
        with suppress(StudentError):
            student["shortcuts.hand_over"](network, layers, right)
            return completed(student, network, case, step)
    return step
