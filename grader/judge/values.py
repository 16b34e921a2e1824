"""For values that come from a student, and may therefore be anything."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.judge.hand_in import CURRENT
from grader.results import Message

LONGEST_ARGUMENT = 2000


def apply(function: Callable[..., Any], *args: Any) -> Any:
    """Call a built-in, or a function of `operator`, in the sandbox: `apply(str, stock)`."""
    if function.__module__ not in ("builtins", "_operator"):
        raise TypeError(f"{function.__name__} is not built in: put it in a module of guest/")
    name = function.__name__
    return CURRENT.get().session.request(name, "apply", None, function.__module__, name, args)


def msg(message_id: str, /, **args: Any) -> Message:
    """A message of the assignment's. Whatever its arguments are, it can be stored and shown."""
    return Message(message_id, {name: _storable(value) for name, value in args.items()})


def _storable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value[:LONGEST_ARGUMENT]]
    if isinstance(value, Message | float) or (isinstance(value, int) and abs(value) < 2**63):
        return value
    return str(value)[:LONGEST_ARGUMENT].encode(errors="replace").decode()
