"""Chooses the losses that a student's `compute_loss` may be."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from assignment.lab.rig import forward_of

from grader.judge import FAILURES, Failure, StudentError, close, numbers, once


@once
def ends_in_softmax(student: Any, outputs: int) -> bool:
    """Whether their network with this many outputs makes them add up to 1."""
    # Sigmoids would each be above one half here.
    last = (np.full((outputs, 3), 0.25), np.linspace(0.5, 1, outputs).reshape(-1, 1))
    weights = [(np.full((3, 2), 0.5), np.zeros((3, 1))), last]
    with suppress(*FAILURES):
        output = numbers(forward_of(student, weights, np.ones((1, 2)))[2])
        return output.size == outputs > 1 and close(output.sum(), 1.0)
    return False


def squared_or_entropy(
    student: Any, outputs: int, squared: Callable[[], None], entropy: Callable[[], None]
) -> None:
    """Fails unless the test of the squared error passes, or after a softmax that of the entropy."""
    try:
        squared()
    except (Failure, StudentError) as failure:
        if outputs == 1 or not ends_in_softmax(student, outputs):
            raise
        try:
            entropy()
        except (Failure, StudentError):
            raise failure from None
