"""How a check fails. Any other exception is a fault of the check, and never costs a point."""

from typing import NoReturn

from grader.results import Message, Mismatch
from grader.sandbox import Stopped, StudentError


class Failure(Exception):
    def __init__(
        self,
        message: Message,
        *,
        credit: float = 0.0,
        mismatch: Mismatch | None = None,
        quantity: Message | None = None,
        nothing_handed_in: bool = False,
    ) -> None:
        super().__init__(message.id)
        self.message = message
        self.credit = credit
        self.mismatch = mismatch
        self.quantity = quantity
        self.nothing_handed_in = nothing_handed_in


FAILURES = (Failure, StudentError, Stopped)
"""All that a student's code can cause, for a check that has something else to try."""


def fail(message: Message, credit: float = 0.0, *, nothing_handed_in: bool = False) -> NoReturn:
    """End the check. It earns the share `credit` of its points.

    A suggested part needs no marker when all of its checks fail with `nothing_handed_in`.
    """
    if not 0 <= credit <= 1:
        raise ValueError(f"credit is a share from 0 to 1, not {credit}")
    raise Failure(message, credit=float(credit), nothing_handed_in=nothing_handed_in)
