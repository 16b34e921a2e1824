"""The language in which staff are told things: a command's notes, and every error.

It is English until the `grader` command sets it, which it does once, in grader/cli/language.py.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from grader.messages.wording import Language, Message, Text, Wording, msg, staff_messages

_of_process: Language = "en"
_of_request: ContextVar[Language | None] = ContextVar("language", default=None)


def staff_language() -> Language:
    return _of_request.get() or _of_process


def set_staff_language(language: Language) -> None:
    """For the whole process, with all its threads."""
    global _of_process
    _of_process = language


@contextmanager
def speaking(language: Language | None) -> Iterator[None]:
    """Use this language within the block and in this thread only, as for one visitor's request."""
    token = _of_request.set(language)
    try:
        yield
    finally:
        _of_request.reset(token)


def tell(message: Message | Text | str, /, **args: Any) -> str:
    """The words for a message, or for an id and its arguments, in the staff's language."""
    return _wording(staff_language())(message, **args)


def digits(number: object) -> str:
    """A number with the decimal sign of the staff's language."""
    return _wording(staff_language()).digits(number)


def os_cause(error: OSError) -> Message | str:
    """Why the system refused. For a rare cause these are its own words, which are English."""
    name = f"os.{errno.errorcode.get(error.errno or 0, '').lower()}"
    return msg(name) if name in staff_messages() else str(error.strerror)


@cache
def _wording(language: Language) -> Wording:
    return Wording(language)
