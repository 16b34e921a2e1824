"""Judges a backward pass apart from the forward pass, so that one mistake is paid for once.

A step is right if it matches any reading: the true gradient; the true gradient once the layers
are handed a right forward pass; the gradient at the student's own activations; or the slope of the
student's own forward pass. The later readings are made only when the forward pass gives or keeps a
wrong value, for which the forward part charges.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from assignment.lab.rig import (
    KEPT,
    Array,
    Case,
    Pass,
    Update,
    descend,
    forward_of,
    network_with,
    pieces,
    step_after,
)

from grader.judge import (
    FAILURES,
    Message,
    Stopped,
    StudentError,
    close,
    expect,
    fail,
    msg,
    numbers,
    read,
)

NUDGE = 1e-3  # large enough for float32, small enough for an error under the tolerance


@dataclass(frozen=True)
class Reading:
    case: Case
    step: Update
    gradient: Update
    """What the step should be, in the summed scale with L = ½ Σ (y − a)²."""
    inputs: list[Array]
    """What each layer received."""
    is_handed: bool = False
    """Whether the step was made from our forward pass, in place of the student's."""

    @cached_property
    def scale(self) -> float:
        """The accepted scale that is nearest to the student's step in the output layer."""
        got, wanted = self.step.weights[-1], self.gradient.weights[-1]
        if not self.step.moved(-1):
            got, wanted = self.step.bias[-1], self.gradient.bias[-1]
        return min(self.case.scales, key=lambda scale: np.abs(got - scale * wanted).max())

    @property
    def tiny(self) -> float:
        """A difference in the step that is too small to count."""
        return 5e-7 / self.case.rate

    @property
    def faults(self) -> int:
        """How many of the step's arrays are wrong."""
        step, true = self.step, self.gradient
        pairs = zip((*step.weights, *step.bias), (*true.weights, *true.bias), strict=True)
        return sum(not close(got, self.scale * wanted, tiny=self.tiny) for got, wanted in pairs)

    def compare(self, got: Array, wanted: Array, what: Message) -> None:
        expect(got, what).close_to(self.scale * wanted, tiny=self.tiny)

    def compare_layer(self, index: int) -> None:
        number = index % len(self.inputs) + 1
        step, gradient = self.step, self.gradient
        self.compare(step.weights[index], gradient.weights[index], msg("q.dW", layer=number))
        if gradient.bias[index].any():  # else their forward pass has no bias: any step is as good
            self.compare(step.bias[index], gradient.bias[index], msg("q.db", layer=number))


Gradients = Callable[[Pass], Iterable[Update]]
"""The gradients that are right for a forward pass."""


class StepTrial:
    """The readings of one step of a student's network. Each is made when it is first needed."""

    def __init__(
        self,
        student: Any,
        case: Case,
        right: Pass,
        gradient: Update,
        at_own: Gradients = lambda _: (),
        softmax: Pass | None = None,
        at_softmax: Gradients = lambda _: (),
    ) -> None:
        """`softmax` is the other right forward pass, where there are several outputs."""
        self._student, self._case, self._right = student, case, right
        self._made: list[Reading] = []
        self._error: Exception | None = None
        self._softmax = softmax
        self._followed: Pass | None = None
        """The right forward pass whose output theirs gives."""
        self._rest = self._readings(gradient, at_own, at_softmax)

    def __iter__(self) -> Iterator[Reading]:
        yield from list(self._made)
        for reading in self._rest:
            # An output that does not depend on the weights would make doing nothing right.
            if reading.gradient.moved(-1):
                self._made.append(reading)
                yield reading

    @property
    def raises(self) -> bool:
        """Whether their code raises an error in place of every step."""
        return next(iter(self), None) is None and isinstance(self._error, StudentError)

    @property
    def makes_step(self) -> bool:
        return any(reading.step.moved(-1) for reading in self)

    @property
    def is_output_right(self) -> bool:
        next(iter(self), None)
        return self._followed is not None

    @property
    def is_wrong_in_softmax(self) -> bool:
        """Whether their network rightly ends in softmax, and makes no right step through it."""
        has_softmax = self.is_output_right and self._followed is self._softmax
        return has_softmax and all(reading.faults for reading in self)

    @property
    def needs_handing(self) -> bool:
        """Whether their step is better from our forward pass than from their own."""
        own = handed = math.inf
        for reading in self:
            if not reading.is_handed:
                own = min(own, reading.faults)
            elif reading.step.moved(-1):
                handed = min(handed, reading.faults)
            if not own:
                break
        return handed < own

    def passes(self, test: Callable[[Reading], None]) -> Reading:
        """The first reading that passes the test. If none does, the check fails."""
        failures = []
        for reading in self:
            try:
                test(reading)
            except FAILURES as failure:
                failures.append(failure)
            else:
                return reading
        if self._error and (isinstance(self._error, Stopped) or not failures):
            raise self._error
        if not failures:
            fail(msg("mlp.did-not-move", layer=len(self._right)))
        raise failures[0]

    def _readings(
        self, gradient: Update, at_own: Gradients, at_softmax: Gradients
    ) -> Iterator[Reading]:
        case, right, softmax = self._case, self._right, self._softmax
        true_inputs = [values[0] for values in right]
        passes, step = [right, softmax] if softmax else [right], None
        try:
            network, _, output = self._forward()
            self._followed = pass_behind(output, passes)
            step = descend(self._student, network, case, output)
        except FAILURES as error:
            self._error = error

        def gradients(values: Pass) -> Iterable[Update]:
            return [gradient] if values is right else at_softmax(values)

        if followed := self._followed:
            if step:
                yield from (Reading(case, step, each, true_inputs) for each in gradients(followed))
            if isinstance(self._error, Stopped) or self._keeps(followed):
                return
        with suppress(*FAILURES):
            for values in [followed] if followed else passes:
                handed = step_after(self._student, case, values, lends=not followed)
                if handed.moved(-1) or not step:
                    for each in gradients(values):
                        yield Reading(case, handed, each, true_inputs, is_handed=True)
                if not handed.moved(-1):
                    break
        if step and not followed:
            with suppress(*FAILURES):
                own = self._own_pass()
                inputs = [values[0] for values in own]
                for candidate in at_own(own):
                    yield Reading(case, step, candidate, inputs)
                yield Reading(case, step, own_slope(self._student, case), inputs)

    def _forward(self) -> tuple[Any, list[Any], Any]:
        case = self._case
        return forward_of(self._student, case.weights, case.X, case.activation, case.rate)

    def _keeps(self, values: Pass) -> bool:
        with suppress(*FAILURES):
            return are_kept(read(self._forward()[1], *KEPT, default=None), values)
        return False

    def _own_pass(self) -> Pass:
        """Each layer's input, z and a, as the student's layers compute them."""
        case, values = self._case, []
        network, layers = network_with(self._student, case.weights, case.activation)
        a = case.X.T
        for layer, (_, true_z, _) in zip(layers, self._right, strict=True):
            before, a = a, numbers(layer.forward(a), shape=true_z.shape)
            z = np.full(a.shape, np.nan)
            with suppress(*FAILURES):
                z = numbers(layer.last_z, shape=a.shape)
            values.append((before, z, a))
        output = network.forward(case.X)
        if not close(output, a):  # else it only leaves the samples as columns
            # The network itself may add a softmax after its last layer.
            values[-1] = (*values[-1][:2], numbers(output, shape=case.y.shape).T)
        return values


def pass_behind(output: Any, passes: Iterable[Pass]) -> Pass | None:
    """The one of these forward passes that gives this output."""
    return next((values for values in passes if close(output, values[-1][2].T)), None)


def are_kept(kept: Iterable[Iterable[Any]], values: Pass) -> bool:
    """Whether what each layer keeps under the sheet's names is its input, z and a in this pass."""
    return all(map(close, chain(*kept), chain(*values)))


def own_slope(student: Any, case: Case) -> Update:
    """Central differences of the loss, through the student's forward pass."""
    network, layers = network_with(student, case.weights, case.activation)

    def loss(output: Any) -> float:
        return 0.5 * float(np.sum((numbers(output, shape=case.y.shape) - case.y) ** 2))

    def slope(layer: Any, name: str, value: Array) -> Array:
        nudges = NUDGE * np.eye(value.size).reshape(-1, *value.shape)
        near = np.concatenate([value + nudges, value - nudges])
        outputs = student["shortcuts.outputs_with"](network, layer, name, near, case.X)
        up, down = np.reshape([*map(loss, pieces(outputs, len(near)))], (2, *value.shape))
        rise: Array = up - down
        return rise / (2 * NUDGE)

    pairs = list(zip(layers, case.weights, strict=True))
    return Update(
        [slope(layer, "weights", W) for layer, (W, _) in pairs],
        [slope(layer, "bias", b) for layer, (_, b) in pairs],
    )
