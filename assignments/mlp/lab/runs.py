"""Training runs that leave nothing to luck: fixed starting weights, and a rate in one scale."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from assignment.lab.example import needs_step_to_end, scale_of, scale_on_own_pass, steps_rightly
from assignment.lab.rig import Array, Weights, checked_weights, is_floats, network_with, pieces

from grader.judge import FAILURES, Failure, Stopped, StudentError, fail, msg, once, review

XOR_X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR_Y = np.array([[0.0], [1.0], [1.0], [0.0]])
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
    enough: int | None = None
    """Fewer epochs, after which a right gradient has plainly learned."""
    haste: float = 1.0
    """What the rate is multiplied by for those, since the gradient is known to be right."""
    asked: Array | None = None
    """The inputs on which the result is judged, if they are not X."""

    @cached_property
    def start(self) -> Weights:
        """For [2, 8, 1]. RandomState, whose stream is the same in every version of numpy."""
        uniform = np.random.RandomState(self.seed).uniform
        return [(uniform(-1, 1, shape), np.zeros((shape[0], 1))) for shape in ((8, 2), (1, 8))]


XOR = TrainingTask("xor", XOR_X, XOR_Y, seed=0, enough=110, haste=2)


@dataclass(frozen=True)
class TrainingRun:
    weights: Weights
    """As learned."""
    losses: Array | None
    """From the student's `history`."""
    forward: Array | None
    """What the trained network's `forward` gives, if that comes from its weights."""
    predict: Callable[[], Array | None]
    """Asks the same of `predict`, in a call of its own: if that is stopped, the run stands."""

    def outputs(self, ours: Iterable[Array], is_right: Callable[[Array], object]) -> list[Array]:
        """Our outputs and those of `forward`; and those of `predict`, if none of them is right."""
        found = [*ours, *_unless_classes(self.forward)]
        return found if any(map(is_right, found)) else found + _unless_classes(self.predict())


def _unless_classes(outputs: Array | None) -> list[Array]:
    """The outputs, if they are not classes: those hide how little was learned."""
    return [outputs] if outputs is not None and (outputs % 1).any() else []


@once
def _run(
    student: Any, task: TrainingTask, name: str, rate: float, epochs: int, by_fit: bool
) -> TrainingRun:
    """`name` is the task's, by which `once` tells it from others."""
    needs_step_to_end(student, len(task.X))
    network, _ = network_with(student, task.start, rate=rate)
    asked = task.X if task.asked is None else task.asked
    train = student["epochs.fitted" if by_fit else "epochs.repeated"]
    reply = train(student.PerceptronMultiCouches, network, task.X, task.y, epochs, asked)
    weights, losses, forward = pieces(reply, 3)
    learned, shape = checked_weights(weights, task.start), (len(asked), 1)

    @cache
    def predict() -> Array | None:
        with suppress(*FAILURES):
            theirs = student.PerceptronMultiCouches
            return _floats(student["epochs.predicted"](theirs, network, weights, asked), shape)
        return None

    return TrainingRun(learned, _floats(losses), _floats(forward, shape), predict)


def _floats(value: Any, shape: tuple[int, ...] | None = None) -> Array | None:
    """A part of a shortcut's reply that may be absent."""
    return value if is_floats(value) and shape in (None, value.shape) else None


def fitted(student: Any, task: TrainingTask) -> TrainingRun:
    """The run of their `fit`, whether it learned or not."""
    rate = task.rate / scale_of(student, len(task.X))
    return _run(student, task, task.name, rate, task.epochs, True)


def first_run(student: Any, task: TrainingTask) -> TrainingRun:
    """The same, but only as long as a right gradient needs, if theirs is right."""
    if not (task.enough and steps_rightly(student, len(task.X), 0)):
        return fitted(student, task)
    rate = task.haste * task.rate / scale_of(student, len(task.X))
    return _run(student, task, task.name, rate, task.enough, True)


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
    if steps_rightly(student, samples, 0):
        with suppress(*FAILURES):
            test(run := first_run(student, task))
            return run
    try:
        with suppress(Failure, StudentError):  # if that was stopped, a longer one would be too
            first_run(student, task)
        run = fitted(student, task)
        losses = run.losses
        test(run)
    except FAILURES as failure:
        if not steps_rightly(student, samples, -1):
            # Their step may be right for another activation, which our rate does not suit.
            scale = None if isinstance(failure, Stopped) else scale_on_own_pass(student, samples)
            for share in (1, 1 / 4) if scale else ():
                if scale and (other := passing(share * task.rate / scale, task.epochs, True)):
                    return other
            raise
        rate, epochs = task.rate / scale_of(student, samples), task.epochs
        if not steps_rightly(student, samples, -1, rate=0.3):
            # The step is right at a rate of 1 alone, so it is the epochs that make up the scale.
            if other := passing(1.0, round(epochs * max(rate, 1)), True):
                return other
        elif other := passing(rate, epochs, False):
            # The sheet gives `fit`. Stopping it early is harmless; another change needs a look.
            if not (losses is not None and 1 < len(losses) < epochs):
                _doubt_fit()
            return other
        if isinstance(failure, Stopped):
            _doubt_speed()
        raise
    if not steps_rightly(student, samples, 0) and passing(1e-9, 1, True):
        fail(msg("mlp.not-by-descent"))
    return run
