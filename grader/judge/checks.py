"""The `check` decorator, which gives a pytest function its part, points and title."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from grader.results import CheckInfo
from grader.settings import Text

F = TypeVar("F", bound=Callable[..., Any])

NOT_RUN_BY_A_CALL = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True)
class Check:
    info: CheckInfo
    cpu: float | None
    where: str
    calls_code: bool
    """Whether it takes `student`."""


def check(
    *,
    part: str,
    points: float,
    fr: str = "",
    needs: Sequence[Callable[..., Any]] = (),
    cpu: float | None = None,
    required: bool = False,
) -> Callable[[F], F]:
    """Make a check of a function. Its docstring's first line is the title, and `fr` the French one.

    `needs` lists the checks without which it cannot run. `cpu` raises the limit, in seconds, on
    each call of the student's code. A public check that is `required` fails the self-check even
    though it is worth no points.
    """
    if isinstance(points, bool) or not isinstance(points, int | float) or not 0 <= points < 1e6:
        raise ValueError(f"points must be a number, 0 or more, not {points!r}")
    if not all(hasattr(needed, "check") for needed in needs):
        raise ValueError("`needs` takes the functions of other checks")

    def mark(function: F) -> F:
        title = (inspect.getdoc(function) or "").partition("\n")[0]
        if not title:
            raise ValueError(f"{function.__name__} needs a docstring: it is the check's title")
        if not function.__name__.startswith("test_"):
            raise ValueError(f"rename {function.__name__}: a check's name starts with test_")
        if inspect.unwrap(function).__code__.co_flags & NOT_RUN_BY_A_CALL:
            raise ValueError(f"{function.__name__} would never run: remove `async` or `yield`")
        info = CheckInfo(
            id=function.__name__.removeprefix("test_"),
            part=part,
            points=float(points),
            title=Text(en=title, fr=fr),
            public=function.__module__.startswith("assignment.public."),
            needs=tuple(check_of(needed).info.id for needed in needs),
            required=required,
        )
        calls_code = "student" in inspect.signature(function).parameters
        function.__dict__["check"] = Check(info, cpu, place_of(function), calls_code)
        return function

    return mark


def check_of(function: Callable[..., Any]) -> Check:
    found: Check = function.__dict__["check"]
    return found


def place_of(function: Callable[..., Any]) -> str:
    code = inspect.unwrap(function).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}"
