"""The sheet's worked example, as stored numbers, and the student's scale measured on it."""

from contextlib import suppress
from typing import Any

import numpy as np
from assignment.lab.readings import own_slope
from assignment.lab.rig import Array, Case, Update, step_of

from grader.judge import FAILURES, Stopped, close, once


def column(*values: float) -> Array:
    return np.array(values).reshape(-1, 1)


WEIGHTS = [
    (np.array([[0.2, 0.4], [0.6, 0.3]]), column(0.1, 0.2)),
    (np.array([[0.7, 0.5]]), column(0.15)),
]
X, Y = np.array([[0.5, 0.8]]), np.array([[0.9]])
Z1, A1 = column(0.52, 0.74), column(0.62714777, 0.67699586)
Z2, A2 = column(0.92750136), column(0.71656809)
FORWARD = [(X.T, Z1, A1), (A1, Z2, A2)]
ERROR, HANDED_BACK = column(-0.18343191), column(-0.02607829, -0.01862735)
"""∂L/∂a⁽²⁾ and ∂L/∂a⁽¹⁾."""
GRADIENT = Update(
    weights=[
        np.array([[-0.00304899, -0.00487838], [-0.00203664, -0.00325863]]),
        np.array([[-0.02336420, -0.02522128]]),
    ],
    bias=[column(-0.00609798, -0.00407329), column(-0.03725470)],
)
# At the default rate of 0.01, updating W too early would not show.
CASE = Case(WEIGHTS, X, Y, rate=0.8)


def batch(samples: int, rate: float) -> Case:
    return Case(WEIGHTS, X.repeat(samples, 0), Y.repeat(samples, 0), rate)


@once
def _batch_step(student: Any, samples: int, rate: float) -> Update:
    return step_of(student, batch(samples, rate))


def batch_step(student: Any, samples: int, rate: float) -> Update | None:
    try:
        return _batch_step(student, samples, rate)
    except FAILURES:
        return None


def needs_step_to_end(student: Any, samples: int) -> None:
    """If a single step hangs or crashes, there is no use in waiting for hundreds."""
    try:
        _batch_step(student, samples, 1.0)
    except FAILURES as failure:
        if isinstance(failure, Stopped):
            raise


def scale_of(student: Any, samples: int) -> float:
    """The student's step on a batch of this size, as a multiple of the summed gradient.

    Dividing it out of the learning rate gives every convention the same descent. It is 1 where
    the step says nothing.
    """
    step = batch_step(student, samples, 1.0)
    scale = float(step.weights[-1].sum() / (samples * GRADIENT.weights[-1].sum())) if step else 0
    return scale if 0.25 / samples**2 < scale < 16 else 1.0


def steps_rightly(student: Any, samples: int, layer: int, rate: float = 1.0) -> bool:
    """Whether, on a batch of this size, this layer's weights move as in the worked example."""
    step, wanted = batch_step(student, samples, rate), samples * GRADIENT.weights[layer]
    scales = batch(samples, rate).scales
    return step is not None and any(close(step.weights[layer], s * wanted) for s in scales)


@once
def scale_on_own_pass(student: Any, samples: int) -> float | None:
    """The scale of a step that follows the slope of the student's own forward pass, if it does."""
    case, step = batch(samples, 1.0), batch_step(student, samples, 1.0)
    with suppress(*FAILURES):
        slope = own_slope(student, case)
        for scale in case.scales if step and slope.moved(0) else ():
            if step and all(map(close, step.weights, (scale * each for each in slope.weights))):
                return scale
    return None
