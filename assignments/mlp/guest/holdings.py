"""Finds what a student's object holds, and sets a layer's weights in whatever way it allows."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice, repeat
from types import FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

MAX_OBJECTS = 20_000
"""Looked at, inside one object."""

Path = tuple[tuple[str, Any], ...]
"""The way to something inside an object. Each step is a kind of access, and its name or key."""
_HELD_BY: dict[type, tuple[str, ...]] = {
    partial: ("func", "args", "keywords"),
    MethodType: ("__self__",),
    GeneratorType: ("gi_frame",),
    FrameType: ("f_locals",),
}
"""Built-in objects that hold things outside any dictionary of attributes."""


def attributes_of(owner: Any) -> dict[str, Any]:
    """An object's own attributes, be they in its dictionary or in slots."""
    slots = (
        name
        for cls in type(owner).__mro__
        for name, member in vars(cls).items()
        if type(member).__name__ == "member_descriptor" and "__slots__" in vars(cls)
    )
    named = {name: getattr(owner, name) for name in slots if hasattr(owner, name)}
    return named | getattr(owner, "__dict__", {})


def _steps_into(owner: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(owner, np.ndarray):
        yield from (("item", field) for field in owner.dtype.names or ())
        yield from zip(repeat("item"), np.ndindex(owner.shape) if owner.dtype == object else ())
    elif isinstance(owner, FunctionType):
        yield from (("closure", place) for place in range(len(owner.__closure__ or ())))
        yield "attribute", "__defaults__"
    elif type(owner) in _HELD_BY:
        yield from (("attribute", name) for name in _HELD_BY[type(owner)])
    elif isinstance(owner, bytearray):
        yield "buffer", None
    elif isinstance(owner, type | ModuleType | str | bytes | range) or _is_number(owner):
        return
    elif type(owner).__module__.startswith("pandas"):
        yield "array", None
    else:
        if (
            isinstance(owner, Mapping | Sequence)
            or hasattr(owner, "typecode")
            or hasattr(owner, "_length_")
        ):
            keys = owner if isinstance(owner, Mapping) else range(len(owner))
            yield from (("item", key) for key in islice(keys, MAX_OBJECTS))
        yield from (("attribute", name) for name in attributes_of(owner))


def _is_number(value: Any) -> bool:
    return hasattr(type(value), "as_integer_ratio")


def at(owner: Any, path: Path) -> Any:
    """What is at the end of a path."""
    for kind, key in path:
        if kind == "attribute":
            owner = getattr(owner, key)
        elif kind == "item":
            owner = owner[key]
        elif kind == "closure":
            owner = owner.__closure__[key].cell_contents
        else:
            owner = np.frombuffer(owner) if kind == "buffer" else np.asarray(owner)
    return owner


def replace_at(owner: Any, path: Path, value: Any) -> Any:
    """Put a value at the end of a path. Gives the owner, or its copy if it is a tuple."""
    if not path:
        return value
    (kind, key), old = path[0], at(owner, path[:1])
    if (new := replace_at(old, path[1:], value)) is old:
        return owner
    if kind == "attribute":
        object.__setattr__(owner, key, new)
    elif kind == "closure":
        owner.__closure__[key].cell_contents = new
    elif isinstance(owner, tuple):
        return tuple.__new__(type(owner), (*owner[:key], new, *owner[key + 1 :]))
    else:
        owner[key] = new
    return owner


def paths_in(owner: Any) -> Iterator[tuple[Path, Any]]:
    """An object and all that it holds, at any depth, the nearest first."""
    queue: deque[tuple[Path, Any]] = deque([((), owner)])
    seen: dict[int, Any] = {}  # it holds them, so that no id is used twice
    for _ in range(MAX_OBJECTS):
        if not queue:
            return
        path, each = queue.popleft()
        if _is_number(each) or id(each) not in seen:
            seen[id(each)] = each
            yield path, each
            with suppress(Exception):  # such as a closure's cell that is still empty
                queue += (((*path, step), at(each, (step,))) for step in _steps_into(each))


def arrays_in(owner: Any) -> list[np.ndarray]:
    """The arrays of floats that an object holds."""
    arrays = (each for _, each in paths_in(owner) if isinstance(each, np.ndarray))
    return [array for array in arrays if array.dtype.kind == "f"]


def replace_number(owner: Any, old: float, new: float) -> None:
    """Put `new` wherever an object holds `old`."""
    for path, each in list(paths_in(owner)):
        if isinstance(each, float) and each == old:
            replace_at(owner, path, new)


@contextmanager
def unlocked(array: np.ndarray) -> Iterator[None]:
    """Lets us write in an array that is flagged as read-only."""
    was, array.flags.writeable = array.flags.writeable, True
    try:
        yield
    finally:
        array.flags.writeable = was


def put(layer: Any, name: str, value: np.ndarray) -> None:
    """Make `layer.weights` or `layer.bias` hold `value`."""
    own: Any = getattr(layer, name, None)
    fits = isinstance(own, np.ndarray) and own.shape == value.shape and own.dtype.kind == "f"
    # Steps are read more exactly from our own type of float, if nothing is tied to theirs.
    in_place = (
        fits
        and own.flags.writeable
        and (own.dtype == value.dtype or own.base is not None or type(own) is not np.ndarray)
    )
    if in_place:
        own[...] = value  # an optimiser may hold this array too
    if not (in_place and _would_be_hidden(type(layer), name)):
        with suppress(Exception):  # it may be read-only, which is no fault
            setattr(layer, name, own if in_place else value)
    if (in_place and getattr(layer, name) is own) or _holds(layer, name, value):
        return
    with suppress(ValueError):
        _put_behind(layer, name, value)
    if not _holds(layer, name, value):
        raise AttributeError(f"the grader found no way to set {name!r}")


def _would_be_hidden(cls: Any, name: str) -> bool:
    """Whether assigning would only make a new attribute, in front of what `__getattr__` gives."""
    is_plain = cls.__setattr__ is object.__setattr__ and not hasattr(cls, name)
    return is_plain and hasattr(cls, "__getattr__")


def _holds(layer: Any, name: str, value: np.ndarray) -> bool:
    got = np.asarray(getattr(layer, name, ()))
    return got.size == value.size and np.allclose(got.ravel(), value.ravel(), equal_nan=True)


def _put_behind(layer: Any, name: str, value: np.ndarray) -> None:
    """Write in the arrays from which a property is made. Numbering their cells shows which."""
    arrays = arrays_in(layer)
    saved = [array.copy() for array in arrays]
    starts = np.cumsum([0, *(array.size for array in arrays)])
    with ExitStack() as stack:
        for array in arrays:
            stack.enter_context(unlocked(array))
        try:
            for array, start in zip(arrays, starts, strict=False):
                array[...] = start + np.arange(array.size).reshape(array.shape)
            cells = np.array(getattr(layer, name), dtype=int).reshape(value.size)
        finally:
            for array, content in zip(arrays, saved, strict=True):
                array[...] = content
        for array, start in zip(arrays, starts, strict=False):
            here = (start <= cells) & (cells < start + array.size)
            array.flat[cells[here] - start] = value.ravel()[here]
