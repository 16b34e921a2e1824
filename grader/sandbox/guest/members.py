"""What can be told of a student's object without running any of their code.

`vars` is never called on an instance: Python would then be slower with it for good.
"""

from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType

import numpy as np

from .channel import CODES

LOOK_UP = object.__getattribute__
SMALL_BYTES = 4096
SHORT_LIST = 16


def methods_of(value: object) -> list[str]:
    if issubclass(type(value), (type, ModuleType)):
        return _functions_in([value])
    names = _functions_in(type(value).__mro__[-2::-1])
    return [name for name in names if type(LOOK_UP(value, name)) is MethodType]


def _functions_in(holders: Iterable[object]) -> list[str]:
    members: dict[str, object] = {}
    with suppress(Exception):  # a metaclass may raise anything
        for holder in holders:
            members.update(vars(holder))
    return [
        name
        for name, member in members.items()
        if type(member) is FunctionType and not name.startswith("__")
    ]


def stored(holder: object, name: str) -> object:
    """An attribute that is a small array or a short list of objects. None for any other."""
    if not _is_ordinary(type(holder), name):
        return None
    try:
        value = LOOK_UP(holder, name)
    except AttributeError:
        return None
    if type(value) is np.ndarray:
        return value if 0 < value.nbytes <= SMALL_BYTES and value.dtype in CODES else None
    if type(value) is list and len(value) <= SHORT_LIST:
        return value if all(_is_ordinary(kind, "") for kind in map(type, value)) else None
    return None


def _is_ordinary(kind: type, name: str) -> bool:
    """Whether the class is wholly the student's, and has no say in what `name` gives."""
    if type(kind) is not type or kind is object:
        return False
    for base in kind.__mro__[:-1]:
        members = vars(base)
        if name in members or "__getattribute__" in members:
            return False
        if type(module := members.get("__module__")) is not str or module[:8] != "student.":
            return False
    return True
