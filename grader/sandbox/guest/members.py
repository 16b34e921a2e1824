"""Lists the methods of a student's object, without running any of their code.

`vars` is never called on an instance: Python would then be slower with it for good.
"""

from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType

LOOK_UP = object.__getattribute__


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
