"""Finds a layer's weights and biases by experiment, wherever and however it stores them.

They may be in a dictionary, in lists, in an object for each neuron, or in one matrix together.
Each number that acts on the output is given a value of its own, and the output shows its role.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from holdings import Path, at, paths_in, replace_at, unlocked
from interface import attempt

Forward = Callable[[Any, np.ndarray], Any]
"""Runs a layer on samples as columns."""


class Slot(NamedTuple):
    """Where one number is: at the end of a path, or at a flat index of the array there."""

    path: Path
    place: int | None


class Layout(NamedTuple):
    """The slot of each weight, row by row, and of each bias, in layers of one size."""

    weights: list[Slot]
    bias: list[Slot]
    bias_sign: int
    """−1 for a threshold, which is subtracted."""

    def read(self, layer: Any, name: str) -> np.ndarray:
        sign = self.bias_sign if name == "bias" else 1
        values = [sign * _read(layer, slot) for slot in getattr(self, name)]
        return np.reshape(values, (len(self.bias), -1))

    def write(self, layer: Any, name: str, values: np.ndarray) -> None:
        signed = np.ravel(values) * (self.bias_sign if name == "bias" else 1)
        for slot, value in zip(getattr(self, name), signed.tolist(), strict=True):
            _write(layer, slot, value)


def _read(layer: Any, slot: Slot) -> float:
    found = at(layer, slot.path)
    return float(found if slot.place is None else found.flat[slot.place])


def _write(layer: Any, slot: Slot, value: float) -> None:
    old = at(layer, slot.path)
    if slot.place is None:
        replace_at(layer, slot.path, value if isinstance(old, int) else type(old)(value))
    else:
        with unlocked(old):
            old.flat[slot.place] = value


def _slots(layer: Any) -> dict[str, list[Slot]]:
    """Each number that could be a parameter, by kind: a kind is a path without its indices."""
    found: dict[str, list[Slot]] = defaultdict(list)
    for path, value in paths_in(layer):
        kind = re.sub(r"\d+", "", repr(path))
        if isinstance(value, np.ndarray) and value.dtype.kind in "fO":
            found[kind] += [Slot(path, place) for place in range(value.size)]
        elif hasattr(value, "as_integer_ratio") and not (isinstance(value, int) and value):
            found[kind].append(Slot(path, None))
    return found


def acting_kinds(new: Callable[[], Any], forward: Forward, X: np.ndarray) -> list[str]:
    """The kinds of number that can change a new layer's output, and are no mere setting."""

    def acts(kind: str) -> bool:
        layer = new()
        slots = _slots(layer)[kind]
        before = np.array(forward(layer, X), dtype=float)
        for slot in slots:
            _write(layer, slot, _read(layer, slot) + 0.5)
        after = np.array(forward(layer, X), dtype=float)
        return len(slots) >= len(before) and not np.allclose(before, after)

    return [kind for kind in _slots(new()) if attempt(acts, kind)]


def layout_of(layer: Any, forward: Forward, inputs: int, kinds: Collection[str]) -> Layout:
    """Find the role of each number in a new sigmoid layer, which this spoils."""
    slots = [slot for kind, each in _slots(layer).items() if kind in kinds for slot in each]
    marks = np.linspace(0.1, 1, len(slots) + 1)[1:]
    for slot, mark in zip(slots, marks.tolist(), strict=True):
        _write(layer, slot, mark)
    # No input shows the biases, and each input alone shows its weights.
    a = np.array(forward(layer, np.eye(inputs, inputs + 1, 1)), dtype=float)
    z = np.log(a / (1 - a))
    sign = 1 if z[0, 0] > 0 else -1

    def slots_of(values: np.ndarray) -> list[Slot]:
        distances = np.abs(values.reshape(-1, 1) - marks)
        if not distances.min(axis=1).max() < 5e-5:
            raise AttributeError("the grader found no way to set the weights")
        return [slots[place] for place in distances.argmin(axis=1)]

    layout = Layout(slots_of(z[:, 1:] - z[:, :1]), slots_of(sign * z[:, 0]), sign)
    if len({*layout.weights, *layout.bias}) != z.size:
        raise AttributeError("the grader found no way to set the weights")
    return layout
