"""How a check fails. Any other exception is a fault of the check, and never costs a point."""

import re
from typing import Any, NoReturn

from grader.results import Message, Mismatch, Outcome, msg
from grader.sandbox import Stopped, StudentError

LONGEST_TEXT, MOST_CODE_SPANS = 2000, 8


class Failure(Exception):
    def __init__(
        self,
        message: Message,
        *,
        credit: float = 0.0,
        mismatch: Mismatch | None = None,
        quantity: Message | None = None,
        nothing_handed_in: bool = False,
        seen: tuple[Any, ...] = (),
    ) -> None:
        super().__init__(message.id)
        self.message = message
        self.credit = credit
        self.mismatch = mismatch
        self.quantity = quantity
        self.nothing_handed_in = nothing_handed_in
        self.seen = seen
        """The value that was compared, if there was one."""


FAILURES = (Failure, StudentError, Stopped)
"""All that a student's code can cause, for a check that has something else to try."""


def has_overrun(outcome: Outcome) -> bool:
    """Whether the check ended because the code took too long."""
    return outcome.message is not None and outcome.message.id in ("sandbox.cpu", "sandbox.waited")


def worded(message: Message | str) -> Message:
    """Plain text is a message that is the same in every language. Backticks mark code."""
    if not isinstance(message, str):
        return message
    text = message[:LONGEST_TEXT].encode(errors="replace").decode()
    *pieces, end = re.split("`([^`]+)`", text, maxsplit=MOST_CODE_SPANS)
    result = msg("judge.text", text=end)
    while pieces:
        code, before = pieces.pop(), pieces.pop()
        result = msg("judge.text-with-code", before=before, code=code, after=result)
    return result


def fail(
    message: Message | str, credit: float = 0.0, *, nothing_handed_in: bool = False
) -> NoReturn:
    """End the check. It earns the share `credit` of its points.

    A suggested part needs no marker when all of its checks fail with `nothing_handed_in`.
    """
    if not 0 <= credit <= 1:
        raise ValueError(f"credit is a share from 0 to 1, not {credit}")
    raise Failure(worded(message), credit=float(credit), nothing_handed_in=nothing_handed_in)
