"""Lets the self-check show a placeholder, such as `return 0`, as work that is left to do."""

import functools
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ParamSpec

from grader.judge.hand_in import CURRENT
from grader.judge.verdicts import FAILURES, Failure, fail
from grader.results import UNWRITTEN, msg
from grader.sandbox import StudentError

P = ParamSpec("P")


def rests_on(
    blanks: Callable[[Any], Sequence[str]],
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Mark a public check as "to do" when it fails and `blanks(student)` names unwritten code.

    It goes under `@check`. Grading, and code that passes, never call `blanks`.
    """

    def mark(function: Callable[P, None]) -> Callable[P, None]:
        @functools.wraps(function)
        def tried(*args: P.args, **kwargs: P.kwargs) -> None:
            try:
                function(*args, **kwargs)
            except (Failure, StudentError) as error:
                hand_in = CURRENT.get()
                names: Sequence[str] = ()
                is_told = isinstance(error, StudentError) and error.raised.is_unwritten
                if hand_in.self_check and not is_told:
                    with suppress(*FAILURES):
                        names = blanks(hand_in.session.student)
                if not names:
                    raise
                hand_in.exhibits.clear()
                fail(msg(UNWRITTEN, name=names[0]))

        return tried

    return mark
