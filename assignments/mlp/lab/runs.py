"""Training runs that leave nothing to luck: fixed starting weights, and a rate in one scale."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from assignment.lab.example import needs_step_to_end, scale_of, steps_rightly
from assignment.lab.rig import Array, Weights, network_with, weights_of

from grader.judge import FAILURES, StudentError, fail, msg, once, review
from grader.sandbox import Stopped

XOR_X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR_Y = np.array([[0.0], [1.0], [1.0], [0.0]])
HISTORY_CURVES = 4
TRAINING_CPU = 8
"""Seconds for a run, which takes the model hand-in about a four-hundredth of that."""


@dataclass(frozen=True)
class TrainingTask:
    name: str
    X: Array
    y: Array
    seed: int
    # At a rate of 4, some faulty gradients find XOR by chance.
    rate: float = 2.0
    """For the summed gradient."""
    epochs: int = 600

    @property
    def start(self) -> Weights:
        """For [2, 8, 1]. RandomState, whose stream is the same in every version of numpy."""
        uniform = np.random.RandomState(self.seed).uniform
        return [(uniform(-1, 1, shape), np.zeros((shape[0], 1))) for shape in ((8, 2), (1, 8))]


XOR = TrainingTask("xor", XOR_X, XOR_Y, seed=0)


@dataclass(frozen=True)
class TrainingRun:
    weights: Weights
    """As learned."""
    losses: Any
    """The student's `history["loss"]`, whatever it is."""
    spared: bool
    """Whether their loss or accuracy raises, so that the run was made without it."""


@once
def _run(
    student: Any, task: TrainingTask, name: str, rate: float, epochs: int, by_fit: bool
) -> TrainingRun:
    """`name` is the task's, by which `once` tells it from others."""
    needs_step_to_end(student, len(task.X))
    network, layers = network_with(student, task.start, rate=rate)
    spared = _spare(student, network)
    if by_fit:
        network.fit(task.X, task.y, epochs=epochs, verbose=False)
    else:
        student["epochs.run"](network, task.X, task.y, epochs)
    history = getattr(network, "history", None)
    losses = history.get("loss") if isinstance(history, dict) else None
    return TrainingRun(weights_of(layers, task.start), losses, spared)


def _spare(student: Any, network: Any) -> bool:
    """The sheet's unwritten loss gives 0, and the starter's raises: neither stops the learning."""
    return student["epochs.spare"](network, XOR_Y) is True


def fitted(student: Any, task: TrainingTask) -> TrainingRun:
    """The run of their `fit`, whether it learned or not."""
    rate = task.rate / scale_of(student, len(task.X))
    return _run(student, task, task.name, rate, task.epochs, True)


@once
def _doubt_fit() -> None:
    review(msg("mlp.fit-changed"), ["training", "xor"])


@once
def _doubt_speed() -> None:
    review(msg("mlp.training-stopped"), ["training", "xor"])


def learn(student: Any, task: TrainingTask, test: Callable[[TrainingRun], object]) -> TrainingRun:
    """A run that passes the test by gradient descent. If there is none, the check fails."""

    def passing(rate: float, epochs: int, by_fit: bool) -> TrainingRun | None:
        with suppress(*FAILURES):
            test(run := _run(student, task, task.name, rate, epochs, by_fit))
            return run
        return None

    samples, losses = len(task.X), None
    try:
        run = fitted(student, task)
        losses = run.losses
        test(run)
    except FAILURES as failure:
        if not steps_rightly(student, samples, -1):
            raise
        rate, epochs = task.rate / scale_of(student, samples), task.epochs
        if not steps_rightly(student, samples, -1, rate=0.3):
            # The step is right at a rate of 1 alone, so it is the epochs that make up the scale.
            if other := passing(1.0, round(epochs * max(rate, 1)), True):
                return other
        elif other := passing(rate, epochs, False):
            # The sheet gives `fit`. Stopping it early is harmless; another change needs a look.
            if not (isinstance(losses, list) and 1 < len(losses) < epochs):
                _doubt_fit()
            return other
        if isinstance(failure, Stopped):
            _doubt_speed()
        raise
    if not steps_rightly(student, samples, 0) and passing(1e-9, 1, True):
        fail(msg("mlp.not-by-descent"))
    return run


def curve_lengths(student: Any) -> list[int]:
    """How many values each curve has after a `fit` with validation data, under any names."""
    with suppress(StudentError):
        if keeps_history(lengths := _curve_lengths(student, 3)):
            return lengths
    # It may note only every so many epochs, or divide by a tenth of their number.
    return _curve_lengths(student, 201)


def keeps_history(lengths: list[int]) -> bool:
    return sum(length > 1 for length in lengths) >= HISTORY_CURVES


def _curve_lengths(student: Any, epochs: int) -> list[int]:
    network = student.PerceptronMultiCouches([2, 3, 1])
    _spare(student, network)
    returned = network.fit(
        XOR_X, XOR_Y, X_val=XOR_X[::-1], y_val=XOR_Y[::-1], epochs=epochs, verbose=False
    )
    for history in (getattr(network, "history", None), returned):
        if isinstance(history, list) and all(isinstance(row, dict | tuple) for row in history):
            history = dict.fromkeys(range(min(map(len, history), default=0)), history)
        curves = history.values() if isinstance(history, dict) else ()
        arrays = (c for c in curves if isinstance(c, np.ndarray) and c.ndim)
        lengths = [len(c) for c in (*arrays, *(c for c in curves if isinstance(c, list | tuple)))]
        if any(lengths):
            return lengths[:10]
    return [0] * HISTORY_CURVES
