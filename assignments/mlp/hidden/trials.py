"""The random networks on which a step is judged, and the trial of a student's step on each.

`backward` forgives what a wrong forward pass causes on these, so `forward` is judged on them too.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from assignment.hidden import maths
from assignment.lab.example import scale_of
from assignment.lab.readings import StepTrial
from assignment.lab.rig import Case

from grader.judge import HandIn, once

Sizes = tuple[int, ...]

# Unequal sizes show a transpose; equal ones let the other equations be judged in spite of it.
UNEQUAL, SQUARE = (4, 6, 5, 2), (3, 3, 3, 3)
RATE = 0.8
EXACT_ON: dict[str, list[tuple[Sizes, int]]] = {
    "sigmoid": [(UNEQUAL, 7), (SQUARE, 1), (SQUARE, 3)],
    "tanh": [(UNEQUAL, 7)],
    "relu": [(UNEQUAL, 7)],
}
"""For each activation, the sizes and the numbers of samples on which a step must be exact."""


@once
def drawn_case(hand_in: HandIn, sizes: Sizes, samples: int, activation: str) -> Case:
    rng = hand_in.rng(f"{sizes} {samples} {activation}")
    return maths.random_case(rng, list(sizes), samples, RATE, activation)


def trial_of(student: Any, case: Case) -> StepTrial:
    right, *softmax = maths.right_passes(case.weights, case.X, case.activation)
    return StepTrial(
        student,
        case,
        right,
        maths.gradient(case, right),
        partial(maths.gradients_at, case),
        softmax[0] if softmax else None,
        partial(maths.softmax_gradients, case),
    )


@once
def random_trial(
    student: Any, hand_in: HandIn, sizes: Sizes, samples: int, activation: str
) -> StepTrial:
    # An averaged step is scaled up, so that updating too early shows as much in every convention.
    rate = RATE * (samples if samples > 1 and scale_of(student, samples) < 0.75 else 1)
    return trial_of(student, replace(drawn_case(hand_in, sizes, samples, activation), rate=rate))
