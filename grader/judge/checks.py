"""The `check` decorator, which gives a pytest function its part, points and title."""

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from grader.results import CheckInfo
from grader.settings import Text
from grader.settings.schema import did_you_mean

F = TypeVar("F", bound=Callable[..., Any])

NOT_RUN_BY_A_CALL = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
OPTIONS = ("part", "points", "needs", "cpu", "fr", "required")


@dataclass(frozen=True)
class Check:
    info: CheckInfo
    cpu: float | None
    where: str
    calls_code: bool
    """Whether it takes `student`."""
    faults: tuple[str, ...] = ()
    """What is wrong in how it is declared. They are kept so that all can be told at once."""


@overload
def check(function: F, /) -> F: ...
@overload
def check(
    *,
    part: str = "",
    points: float = 1,
    fr: str = "",
    needs: Sequence[Callable[..., Any]] = (),
    cpu: float | None = None,
    required: bool = False,
) -> Callable[[F], F]: ...
def check(*arguments: Any, **options: Any) -> Any:
    """Make a check of a function. Its docstring's first line is the title, and `fr` the French one.

    `part` may be left out if there is only one. `needs` lists the checks without which it cannot
    run. `cpu` raises the limit, in seconds, on each call of the student's code. A public check
    that is `required` fails the self-check even though it is worth no points.
    """
    if len(arguments) == 1 and callable(arguments[0]) and not options:
        return check()(arguments[0])

    def mark(function: F) -> F:
        faults = (*_faults_in_options(arguments, options), *_faults_in_function(function))
        sound = {"part": options.get("part", "")} if faults else options
        info = CheckInfo(
            id=function.__name__.removeprefix("test_"),
            part=str(sound.get("part", "")),
            points=float(sound.get("points", 1)),
            title=Text(en=_title_of(function), fr=sound.get("fr", "")),
            public=function.__module__.startswith("assignment.public."),
            needs=tuple(check_of(needed).info.id for needed in sound.get("needs", ())),
            required=bool(sound.get("required")),
        )
        calls_code = "student" in inspect.signature(function).parameters
        where = place_of(function)
        function.__dict__["check"] = Check(info, sound.get("cpu"), where, calls_code, faults)
        return function

    return mark


def _faults_in_options(arguments: Sequence[Any], options: dict[str, Any]) -> Iterator[str]:
    if arguments:
        yield '@check takes its options by name. For example: @check(part="fit", points=2)'
    for name, value in options.items():
        if name not in OPTIONS:
            yield f"@check has no option `{name}`. " + (
                "The title is the docstring's first line."
                if name in ("title", "en", "name")
                else did_you_mean(name, OPTIONS)
            )
        elif name in ("points", "cpu") and not _is_amount(value) and (name, value) != ("cpu", None):
            yield f"{name} must be a number, 0 or more, not {value!r}. For example: {name}=2"
        elif name in ("part", "fr") and not isinstance(value, str):
            yield f'{name} must be text, not {value!r}. For example: {name}="…"'
        elif name == "needs" and not _are_checks(value):
            yield "`needs` takes the functions of other checks. For example: needs=[test_shape]"


def _faults_in_function(function: Callable[..., Any]) -> Iterator[str]:
    name = function.__name__
    if not _title_of(function):
        yield f'{name} needs a docstring: it is the check\'s title. For example: """It sorts."""'
    if not name.startswith("test_"):
        yield f"rename {name}: a check's name starts with test_, as in test_{name}"
    if inspect.unwrap(function).__code__.co_flags & NOT_RUN_BY_A_CALL:
        yield f"{name} would never run: remove `async` or `yield`."


def _title_of(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e6


def _are_checks(value: Any) -> bool:
    return isinstance(value, Collection) and all(hasattr(each, "check") for each in value)


def check_of(function: Callable[..., Any]) -> Check:
    found: Check = function.__dict__["check"]
    return found


def place_of(function: Callable[..., Any]) -> str:
    code = inspect.unwrap(function).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}"
