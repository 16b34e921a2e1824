"""A check that trips over what the student's code gave, such as `None[0]`.

Ungraded, the hand-in would get no feedback and no repair, most often for a forgotten `return`. So
the check fails. But the value may be right in a form that the author did not foresee, or the check
may be wrong. So unless the value is plainly None, staff get a doubt with the check's line.
"""

import traceback
from pathlib import Path
from typing import Any

from grader.judge.expectations import shown
from grader.judge.modules import PACKAGE, describe
from grader.results import CheckInfo, Message, Review, msg

OF_A_VALUE = (TypeError, ValueError, AttributeError, LookupError)
DOUBT = "judge.could-not-use"


def is_about_a_value(error: BaseException | None) -> bool:
    """Whether a value could cause it, in the author's own code and not in a call to the judge."""
    if not isinstance(error, OF_A_VALUE):
        return False
    frames = traceback.walk_tb(error.__traceback__)
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames]
    return [name for name in packages if name in (PACKAGE, "grader")][-1:] == [PACKAGE]


def verdict_on(
    error: BaseException, value: Any, check: CheckInfo, folder: Path
) -> tuple[Message, list[Review]]:
    """What the student reads, given the last value of their code, and the doubt if there is one."""
    if value is None and "NoneType" in str(error):
        return msg("judge.gave-none"), []
    cause = describe(error, folder).removeprefix(str(folder)).lstrip("/\\")
    doubt = Review(msg(DOUBT, check=f"test_{check.id}", cause=cause), (check.part,))
    seen = shown(value)
    if seen.shape:
        return msg("judge.unusable-shape", shape=str(seen.shape)), [doubt]
    return msg("judge.unusable", got=seen.text or repr(value)), [doubt]
