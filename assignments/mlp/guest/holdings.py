"""Finds what a student's object holds, and sets a layer's weights in whatever way it allows."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

MAX_OBJECTS = 2000
"""Looked at, inside one object."""


def attributes_of(owner: Any) -> dict[str, Any]:
    """An object's own attributes, be they in its dictionary or in slots."""
    slots = (name for cls in type(owner).__mro__ for name in vars(cls).get("__slots__", ()))
    named = {
        name: getattr(owner, name) for name in slots if name[:2] != "__" and hasattr(owner, name)
    }
    return named | getattr(owner, "__dict__", {})


def _inside(owner: Any) -> list[Any]:
    if isinstance(owner, dict):
        return list(islice(owner.values(), MAX_OBJECTS))
    if isinstance(owner, list | tuple | deque):
        return list(islice(owner, MAX_OBJECTS))
    if isinstance(owner, FunctionType):
        with suppress(ValueError):  # a cell may be empty
            return [cell.cell_contents for cell in owner.__closure__ or ()]
    if isinstance(owner, type | ModuleType | FunctionType | np.ndarray | str | float | int):
        return []
    return list(attributes_of(owner).values())


def objects_in(owner: Any) -> Iterator[Any]:
    """An object and all that it holds, at any depth, the nearest first."""
    queue = deque([owner])
    seen: set[int] = set()
    while queue and len(seen) < MAX_OBJECTS:
        if id(each := queue.popleft()) not in seen:
            seen.add(id(each))
            yield each
            queue += _inside(each)


def arrays_in(owner: Any) -> list[np.ndarray]:
    return [each for each in objects_in(owner) if isinstance(each, np.ndarray)]


def replace_number(owner: Any, old: float, new: float) -> None:
    """Put `new` in each attribute or dictionary that holds `old`, at any depth."""
    for each in list(objects_in(owner)):
        if isinstance(each, type | ModuleType):
            continue
        named = each if isinstance(each, dict) else attributes_of(each)
        for name in [n for n, value in named.items() if isinstance(value, float) and value == old]:
            if isinstance(each, dict):
                each[name] = new
            else:
                object.__setattr__(each, name, new)


def put(layer: Any, name: str, value: np.ndarray) -> None:
    """Make `layer.weights` or `layer.bias` hold `value`."""
    own: Any = getattr(layer, name, None)
    fits = type(own) is np.ndarray and (own.shape, own.dtype) == (value.shape, value.dtype)
    if in_place := fits and own.flags.writeable:
        own[...] = value  # an optimiser may hold this array too
    with suppress(Exception):  # it may be read-only, which is no fault
        setattr(layer, name, own if in_place else value)
    if (in_place and getattr(layer, name) is own) or _holds(layer, name, value):
        return
    _put_behind(layer, name, value)
    if not _holds(layer, name, value):
        raise AttributeError(f"the grader found no way to set {name!r}")


def _holds(layer: Any, name: str, value: np.ndarray) -> bool:
    got = np.asarray(getattr(layer, name, ()))
    return got.size == value.size and np.allclose(got.ravel(), value.ravel(), equal_nan=True)


def _put_behind(layer: Any, name: str, value: np.ndarray) -> None:
    """Write in the arrays from which a property is made. Numbering their cells shows which."""
    arrays = [array for array in arrays_in(layer) if array.dtype.kind == "f"]
    locked = [array for array in arrays if not array.flags.writeable]
    for array in locked:
        with suppress(ValueError):
            array.flags.writeable = True
    arrays = [array for array in arrays if array.flags.writeable]
    saved = [array.copy() for array in arrays]
    starts = np.cumsum([0, *(array.size for array in arrays)])
    try:
        for array, start in zip(arrays, starts, strict=False):
            array[...] = start + np.arange(array.size).reshape(array.shape)
        cells = np.array(getattr(layer, name), dtype=int).ravel()
    finally:
        for array, content in zip(arrays, saved, strict=True):
            array[...] = content
    if cells.size == value.size:
        for array, start in zip(arrays, starts, strict=False):
            here = (start <= cells) & (cells < start + array.size)
            array.flat[cells[here] - start] = value.ravel()[here]
    for array in locked:
        array.flags.writeable = False
