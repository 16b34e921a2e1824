"""Reads a student's gates, and works out their truth tables on the judge's side."""

from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from grader.judge import FAILURES, close, fail, msg, numbers

TABLES = {"AND": "0001", "OR": "0111", "NOT": "10", "NAND": "1110", "XOR": "0110"}


def flat(value: Any) -> list[float]:
    """All the numbers in nested lists and arrays, in order."""
    if isinstance(value, list | tuple):
        return [number for item in value for number in flat(item)]
    return numbers(value).ravel().tolist()


def layers_of(student: Any, name: str) -> list[np.ndarray]:
    """A matrix for each layer. A row holds a unit's weights, then its bias."""
    value, width, layers = student[name], 1 if name == "NOT" else 2, []
    form = msg("gates.network-form" if name == "XOR" else "gates.form", name=name, inputs=width)
    if not isinstance(value, list | tuple | np.ndarray) or not np.iterable(value):
        fail(form)
    for layer in value if name == "XOR" else [value]:
        found = flat(layer)
        if not found or len(found) % (width + 1):
            fail(form)
        layers.append(np.reshape(found, (-1, width + 1)))
        width = len(layers[-1])
    if width != 1:
        fail(form)
    return layers


def table_of(layers: list[np.ndarray], at_zero: bool = True, tiny: float = 0.0) -> str:
    """The answers to each row of inputs, such as `0001` for AND."""
    signals = np.array(list(product((0, 1), repeat=layers[0].shape[1] - 1)))
    for units in layers:
        sums = signals @ units[:, :-1].T + units[:, -1]
        signals = np.where(np.abs(sums) <= tiny, at_zero, sums > 0)
    return "".join(str(int(answer)) for answer in signals.ravel())


def table_in(student: Any, name: str) -> str:
    """A unit that is silent at zero is charged for once, and not again in each gate."""
    layers = layers_of(student, name)
    if table_of(layers, tiny=1e-12) == TABLES[name]:  # 0.7 + 0.1 − 0.8 is 0 on paper
        return TABLES[name]
    if table_of(layers, at_zero=False) == TABLES[name]:
        with suppress(*FAILURES):
            if close(answer_of(student, [1], [1], -1), 0):
                return TABLES[name]
    if name == "XOR" and _is_xor_once_mended(student, layers):
        return TABLES[name]
    return table_of(layers)


def _is_xor_once_mended(student: Any, layers: list[np.ndarray]) -> bool:
    """Whether it is built rightly from their gates: one that is wrong has already cost."""
    if [len(units) for units in layers] != [2, 1]:
        return False
    meant = {}
    for name in ("AND", "OR", "NAND"):
        with suppress(*FAILURES):
            if table_in(student, name) != TABLES[name]:
                meant[layers_of(student, name)[0].tobytes()] = TABLES[name]
    own = [(unit.tobytes(), table_of([unit[None]])) for units in layers for unit in units]
    readings = ({table, meant.get(unit, table)} for unit, table in own)
    return any(
        "".join(output[int(a + b, 2)] for a, b in zip(one, other, strict=True)) == TABLES["XOR"]
        for one, other, output in product(*readings)
    )


def answer_of(student: Any, inputs: list[float], weights: list[float], bias: float) -> np.ndarray:
    """Lists are what the notebook passes, but a unit written for arrays is as right."""
    try:
        answer = student.threshold_unit(inputs, weights, bias)
    except FAILURES:
        answer = student.threshold_unit(np.array(inputs), np.array(weights), bias)
    return numbers(answer, "threshold_unit").squeeze()


def expect_gate(student: Any, name: str) -> None:
    got, wanted = table_in(student, name), TABLES[name]
    rows = product((0, 1), repeat=len(wanted) // 2)
    for inputs, theirs, ours in zip(rows, got, wanted, strict=True):
        if theirs != ours:
            fail(msg("gates.wrong-row", name=name, inputs=inputs, got=theirs, expected=ours))
