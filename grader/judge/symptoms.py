"""What a check saw when it failed, as an answer: so checks can serve as probes."""

import hashlib
import traceback
from typing import Any

import numpy as np

from grader.judge.expectations import as_array
from grader.judge.modules import PACKAGE
from grader.judge.probes import Answer
from grader.judge.verdicts import Failure
from grader.sandbox import Remote, Stopped, StudentError

PASSED = Answer("passed")
FAILED_ELSEWHERE = Answer("failed on other inputs")
MOST_NUMBERS = 1000


def question_of(check: str) -> str:
    """A check's name in a signature, and in `any_answer`."""
    return f"test_{check}"


def symptom(error: BaseException | None, last_value: Any) -> Answer | None:
    """How a check ended, given the last value that the student's code gave it.

    Code that is not written tells nothing.
    """
    if error is None:
        return PASSED
    if isinstance(error, Stopped):
        return Answer((), case=error.message.id)
    frames = traceback.walk_tb(error.__traceback__)
    where = [n for frame, n in frames if frame.f_globals["__name__"].startswith(f"{PACKAGE}.")]
    numbers: list[float] = []
    if isinstance(error, StudentError):
        raised = error.raised
        if raised.is_unwritten or (raised.type == "NameError" and not raised.file):
            return None
        return Answer((), case=_digest(where, raised.type, raised.text))
    how: list[object] = []
    seen = error.seen if isinstance(error, Failure) else ()
    if isinstance(error, Failure):
        expected = error.mismatch and error.mismatch.expected.text
        how = [error.message.id, error.quantity, expected]
    # A verdict that the check itself came to says nothing of the value behind it.
    if not seen or isinstance(seen[0], bool | np.bool_):
        seen = (*seen, last_value)
    form = _form(seen, numbers)
    return Answer(tuple(_some(np.array(numbers)).tolist()), case=_digest(where, how, form))


def _form(value: Any, numbers: list[float]) -> str:
    """The value with its finite numbers taken out, and added to the list."""
    if (array := as_array(value)) is not None:
        flat = _some(array.ravel())
        finite = np.isfinite(flat)
        numbers += flat[finite].tolist()
        return f"{array.shape}{[(int(at), float(flat[at])) for at in np.flatnonzero(~finite)]}"
    if isinstance(value, dict):
        keys = sorted(value, key=_written)
        return str({_written(key): _form(value[key], numbers) for key in keys})
    if isinstance(value, list | tuple):
        return f"[{', '.join(_form(item, numbers) for item in value)}]"
    return _written(value)


def _written(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() > 64:  # too long for `repr`, maybe
        return hex(value)
    return "<object>" if isinstance(value, Remote) else str(Answer.of(value).value)


def _some(numbers: Any) -> Any:
    """At most `MOST_NUMBERS` of them, evenly spread."""
    return numbers[:: 1 + len(numbers) // (MOST_NUMBERS + 1)]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]
