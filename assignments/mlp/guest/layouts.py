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


NUDGE = 0.25
_COLUMNS = {"bias": slice(1), "weights": slice(1, None)}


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


class Mixture(NamedTuple):
    """Weights and biases that are sums of stored numbers, such as a start and an offset."""

    slots: list[Slot]
    shares: np.ndarray
    """For each neuron, its bias and then its weights: how much of each slot is in them."""
    rest: np.ndarray

    def _table(self, layer: Any) -> np.ndarray:
        table: np.ndarray = self.shares @ [_read(layer, slot) for slot in self.slots] + self.rest
        return table

    def read(self, layer: Any, name: str) -> np.ndarray:
        return self._table(layer)[:, _COLUMNS[name]]

    def write(self, layer: Any, name: str, values: np.ndarray) -> None:
        missing = np.zeros(self.rest.shape)
        missing[:, _COLUMNS[name]] = values - self.read(layer, name)
        changes = np.linalg.lstsq(self.shares.reshape(missing.size, -1), missing.ravel(), None)[0]
        for slot, change in zip(self.slots, changes.tolist(), strict=True):
            _write(layer, slot, _read(layer, slot) + change)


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
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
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


def layout_of(
    new: Callable[[], Any], forward: Forward, inputs: int, kinds: Collection[str]
) -> Layout | Mixture:
    """Find the role of each number in the sigmoid layers that `new` makes."""

    def table_of(layer: Any) -> np.ndarray:
        """A row for each neuron. No input shows its bias, and each input alone shows a weight."""
        a = np.array(forward(layer, np.eye(inputs, inputs + 1, 1)), dtype=float)
        z: np.ndarray = np.log(a / (1 - a))
        z[:, 1:] -= z[:, :1]
        return z

    slots = [slot for kind, each in _slots(new()).items() if kind in kinds for slot in each]
    marked, marks = new(), np.linspace(0.1, 1, len(slots) + 1)[1:]
    for slot, mark in zip(slots, marks.tolist(), strict=True):
        _write(marked, slot, mark)
    table = table_of(marked)
    sign = 1 if table[0, 0] > 0 else -1
    signed = np.c_[sign * table[:, :1], table[:, 1:]]
    distances = np.abs(signed[..., None] - marks)
    places = distances.argmin(axis=-1)
    if distances.min(axis=-1).max() < 5e-5 and len({*places.flat}) == table.size:
        return Layout(
            [slots[n] for n in places[:, 1:].flat], [slots[n] for n in places[:, 0]], sign
        )
    mixture = _mixture(new(), table_of, slots)
    fits = np.allclose(mixture.read(marked, "weights"), table[:, 1:], atol=1e-4)
    if not fits or np.linalg.matrix_rank(mixture.shares.reshape(table.size, -1), 1e-4) < table.size:
        raise AttributeError("the grader found no way to set the weights")
    return mixture


def _mixture(layer: Any, table_of: Callable[[Any], np.ndarray], slots: list[Slot]) -> Mixture:
    """Nudge each number in turn, which is far slower than marking them all at once."""
    before, stored, shares = table_of(layer), [_read(layer, slot) for slot in slots], []
    for slot, value in zip(slots, stored, strict=True):
        _write(layer, slot, value + NUDGE)
        shares.append((table_of(layer) - before) / NUDGE)
        _write(layer, slot, value)
    stacked = np.stack(shares, axis=-1)
    return Mixture(slots, stacked, before - stacked @ stored)
