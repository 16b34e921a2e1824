"""What a student's `fit` does with its epochs, its validation data and `history`."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from assignment.lab.rig import Array, is_floats, pieces

from grader.judge import StudentError, expect, fail, msg, once

HISTORY_CURVES = 4
# Two equal samples with opposite labels keep the accuracy from ever being that of validation.
X = np.array([[0.0, 1.0], [1.0, 0.5], [0.5, 0.0], [0.5, 0.0]])
Y = np.array([[1.0], [1.0], [1.0], [0.0]])
X_VAL, Y_VAL = np.array([[0.2, 0.9], [0.8, 0.6], [0.4, 0.3]]), np.array([[0.0], [0.0], [1.0]])
FIRST = np.array([[0.6, 0.0], [-0.4, 0.0], [0.3, 0.0]])
"""Its second column moves only in a step on samples whose second input is not zero."""
START = [(FIRST, np.zeros((3, 1))), (np.array([[0.5, -0.7, 0.9]]), np.zeros((1, 1)))]
# On these START is right 3 times in 5, then once in 4, and each loss differs from the others.
AT_REST = (
    np.array([[-4.0, 0], [-3, 0], [1, 0], [2, 0], [3, 0]]),
    np.array([[0.0], [1], [1], [1], [0]]),
    np.array([[-5.0, 0], [0, 0], [1, 0], [6, 0]]),
    np.array([[1.0], [0], [0], [1]]),
)
CURVES = ("loss", "accuracy", "val_loss", "val_accuracy")


@dataclass(frozen=True)
class Fit:
    """One run of `fit` on a new network."""

    began_with: int
    """How many values its history held beforehand."""
    curves: dict[str, Array]
    first_weights: Array

    @property
    def lengths(self) -> list[int]:
        return [len(curve) for curve in self.curves.values()] or [0] * HISTORY_CURVES


def _fit(student: Any, epochs: int, y_val: Array | None, inputs: Array = X) -> Fit:
    validation = {} if y_val is None else {"X_val": X_VAL, "y_val": y_val}
    theirs = student.PerceptronMultiCouches
    reply = student["epochs.watched"](theirs, START, inputs, Y, epochs, validation)
    began_with, curves, weights = pieces(reply, 3)
    first = pieces(pieces(weights, len(START))[0], 2)[0]
    are_curves = isinstance(curves, dict) and all(is_floats(each) for each in curves.values())
    if not isinstance(began_with, int) or not are_curves:
        fail(msg("sandbox.garbled"))
    what = msg("q.weights", layer=1)
    return Fit(began_with, curves, expect(first, what).has_shape(FIRST.shape))


def keeps_history(lengths: list[int]) -> bool:
    return sum(length > 1 for length in lengths) >= HISTORY_CURVES


@once
def _short(student: Any) -> tuple[int, Fit]:
    """A run with validation data, and its number of epochs."""
    with suppress(StudentError):
        if keeps_history((fit := _fit(student, 3, Y_VAL)).lengths):
            return 3, fit
    # It may note only every so many epochs, or divide by a tenth of their number.
    return 201, _fit(student, 201, Y_VAL)


@once
def _longer(student: Any) -> Fit:
    """The same for twice as long, with the opposite validation labels."""
    return _fit(student, 2 * _short(student)[0], 1 - Y_VAL)


def curve_lengths(student: Any) -> list[int]:
    """How many values each curve has after a `fit` with validation data, under any names."""
    return _short(student)[1].lengths[:10]


def _says_something(curve: Array) -> bool:
    """A loss or an accuracy that is blank or raises is paid for in its own check."""
    return len(curve) > 1 and bool(np.isfinite(curve).all() and curve.any())


def shares_a_list(student: Any) -> bool:
    """Whether the loss and the accuracy are noted in one list, or networks share their history."""
    fit = _short(student)[1]
    curves = [curve for curve in fit.curves.values() if _says_something(curve)]
    all_alike = all(np.array_equal(*pair) for pair in combinations(curves, 2))
    return (len(curves) >= HISTORY_CURVES and all_alike) or _longer(
        student
    ).began_with > fit.began_with


def ignores_validation(student: Any) -> bool:
    """Whether fewer than two curves, a loss and an accuracy, depend on the validation labels."""
    one, other = _short(student)[1].curves, _longer(student).curves
    unchanged = [
        name
        for name, curve in one.items()
        if _says_something(curve)
        and np.array_equal(curve, other.get(name, curve[:0])[: len(curve)])
    ]
    return len(one) - len(unchanged) < 2


def misnoted_curve(student: Any) -> str | None:
    """A curve with one of the sheet's names that does not hold what the name says.

    It is compared with their own loss and accuracy, whose faults are paid for elsewhere.
    """
    theirs, epochs = student.PerceptronMultiCouches, _short(student)[0]
    try:
        reply = student["fits.at_rest"](theirs, START, epochs, *AT_REST)
    except StudentError:
        return None
    if reply is None:
        return None
    curves, measures = pieces(reply, 2)
    for name, own in zip(CURVES, pieces(measures, len(CURVES)), strict=True):
        curve: Any = curves.get(name) if isinstance(curves, dict) else None
        values = [each for each in pieces(own, 2) if isinstance(each, float) and np.isfinite(each)]
        if is_floats(curve) and curve.size and values:
            # It may be rounded, a percentage, halved, or summed over the samples.
            shares = (1, 0.01) if max(values) > 1 else (1, 100)
            scales = shares if "accuracy" in name else (1, 0.5, 2, 4, 5)
            if not np.isclose(curve[-1], np.outer(values, scales), 0.02, 0.005).any():
                return name
    return None


def miscounted_steps(student: Any) -> tuple[int, int] | None:
    """The epochs asked and the steps made, if these are always one more or less, or double.

    One that stops early, or that goes back to its best weights, is neither.
    """
    theirs, found = student.PerceptronMultiCouches, set()
    for epochs in (3, 11):
        try:
            made, noted = pieces(student["fits.steps_made"](theirs, START, X, Y, epochs), 2)
        except StudentError:
            return None
        if type(made) is not int or type(noted) is not int:
            fail(msg("sandbox.garbled"))
        if not (made == 2 * epochs or (made == noted and abs(made - epochs) == 1)):
            return None
        found.add("twice" if made == 2 * epochs else str(made - epochs))
    return (epochs, made) if len(found) == 1 else None


def ignores_epochs(student: Any) -> bool:
    """Whether `fit` does the same whatever number of epochs it is asked for."""
    epochs, fit = _short(student)

    def are_alike(one: Fit, other: Fit) -> bool:
        moved = not np.array_equal(one.first_weights, FIRST)
        same_weights = moved and np.array_equal(one.first_weights, other.first_weights)
        return one.lengths == other.lengths and (same_weights or max(one.lengths) > 2 * epochs + 1)

    # With validation data, both runs may have stopped early at the same epoch.
    return are_alike(fit, _longer(student)) and are_alike(
        *(_fit(student, n, None) for n in (11, 13))
    )


def learns_from_validation(student: Any) -> bool:
    """Whether `fit` moves weights that only the validation samples could move."""
    epochs, one_input = _short(student)[0], X * [1, 0]

    def moves(y_val: Array | None) -> bool:
        return bool(
            np.abs(_fit(student, epochs, y_val, one_input).first_weights[:, 1]).max() > 1e-9
        )

    # A `fit` that draws new weights moves them anyway.
    return moves(Y_VAL) and not moves(None)
