"""Reads an author's TOML file, and tells all that is wrong in it, each with its line."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from grader.errors import UserError
from grader.settings.names import with_quoted_names
from grader.settings.schema import DATE_EXAMPLE, Fault, conformed

T = TypeVar("T")
Tables = dict[str, Any]

MOST_FAULTS, MOST_SYNTAX_ERRORS = 50, 10
SETTING = re.compile(r"\s*[\w.-]+\s*[=:]")
SYNTAX_HINTS = (
    (r"=\s*\d+[-/.]\d+[-/.]\d+", f"A date is written with its time, to the second: {DATE_EXAMPLE}"),
    (r"^Cannot (overwrite|declare)", "It is set twice: keep one."),
    (r"^Unescaped|^Invalid hex", r"Put text with a backslash in single quotes: '\frac{a}{b}'"),
    (r"=\s*(True|False)\b", "Write true or false, in lower case."),
    (r"=\s*-?\d+,\d", "A number has a decimal point: 0.5"),
    (r"""(?m)^\s*[\w.-]+\s*:|["']\s*:\s*["']""", 'A key takes `=`, not `:`: key = "text"'),
    (r"(?m)\{[^}]*$", "A { … } stays on one line. A [ … ] may take several."),
    (r"^Invalid value", 'Text goes in straight quotes: title = "My lab"'),
    (r"^Illegal character", 'Close the quotes, or put text of several lines in """ … """.'),
    (r'"[^=]*"[^=]*"', """Put text that holds a " in single quotes: 'say "yes"'"""),
)
"""What the parser's complaint, or the line under it, looks like → what to do."""


def read_as(file: Path, kind: type[T]) -> T:
    """The file's contents as this type. The error lists all that keeps them from it."""
    return msgspec.convert(checked(file, read_tables(file), kind), kind)


def read_tables(file: Path) -> Tables:
    try:
        return tomllib.loads(text := with_quoted_names(file.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not in UTF-8, which TOML requires: save it as UTF-8.") from None
    except RecursionError:
        raise UserError(f"{file} has too many brackets inside one another.") from None
    except tomllib.TOMLDecodeError:
        raise UserError("\n".join(_syntax_errors(file, text))) from None


def read_toml(file: Path, convert: Callable[[Tables], T]) -> T:
    try:
        return convert(read_tables(file))
    except msgspec.ValidationError as error:
        raise UserError(f"{file}: {error}.") from None


def checked(file: Path, tables: Tables, kind: Any) -> Tables:
    """Tables that come from this file, ready for `msgspec.convert`. Raises all their faults."""
    result, faults = conformed(tables, kind)
    refuse(placed(file, faults))
    return cast(Tables, result)


def placed(file: Path, faults: Sequence[Fault]) -> list[str]:
    """Each fault as a line that starts with its place, in the order of the file."""
    places = [(place_in(file, keys, quote), text) for keys, text, quote in faults[:MOST_FAULTS]]
    places.sort(key=lambda each: int(each[0].rpartition(" ")[2]))
    more = [f"{file} has {len(faults) - MOST_FAULTS} more."] * (len(faults) > MOST_FAULTS)
    return [f"{place}: {text}" for place, text in places] + more


def refuse(problems: Iterable[str]) -> None:
    """Raise one error with all of these, a line each, if there is any."""
    if found := list(dict.fromkeys(problems)):
        raise UserError("\n".join(found))


def problems_of(step: Callable[..., object], *arguments: object) -> list[str]:
    """The lines of the error that a step raises, so that later steps can add theirs."""
    try:
        step(*arguments)
    except UserError as error:
        return str(error).split("\n")
    return []


def place_in(file: Path, keys: Sequence[str], quoting: str = "") -> str:
    """The file and the line where a key is first set, or where its value quotes some text."""
    lines = with_quoted_names(file.read_text("utf-8-sig")).split("\n")

    def is_set(count: int) -> bool:
        # A value may take several lines, so read on to its end.
        for end in range(count, len(lines) + 1):
            with suppress(tomllib.TOMLDecodeError):
                return table_at(tomllib.loads("\n".join(lines[:end])), keys) is not None
        return False

    first = bisect_left(range(1, len(lines)), True, key=is_set)
    quoted = (n for n in range(first, len(lines)) if quoting.partition("\n")[0] in lines[n])
    return f"{file}, line {next(quoted, first) + 1}"


def table_at(tables: Any, keys: Sequence[str]) -> Any:
    """The value that these keys lead to, or None."""
    for key in keys:
        tables = tables.get(key) if isinstance(tables, dict) else None
    return tables


def _syntax_errors(file: Path, text: str) -> Iterator[str]:
    """The parser stops at the first. So each line at fault is emptied, and it is asked again."""
    lines, reported = text.split("\n"), 0
    for _ in range(MOST_SYNTAX_ERRORS):
        try:
            tomllib.loads("\n".join(lines))
            return
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
        at = re.match(r"line (\d+)", place)
        number = int(at[1]) if at else len(text.rstrip().split("\n"))
        line = lines[number - 1]
        is_a_setting = bool(SETTING.match(line))
        if reported and not is_a_setting:  # it may only be the rest of the one before
            return
        hint = next((h for sign, h in SYNTAX_HINTS if re.search(sign, f"{cause}\n{line}")), "")
        yield f"{file}, line {number}: this is not TOML ({cause}). {hint or 'Correct it.'}"
        if not (at and is_a_setting) or re.search(r"[\[{]\s*$|'''|\"\"\"", line):
            return
        lines[number - 1], reported = "", number
