"""Reads an author's TOML file, and finds the line of whatever is wrong in it."""

import copy
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.errors import UserError

T = TypeVar("T")
Tables = dict[str, Any]

DATE = re.compile(r"=\s*\d+[-/.]\d+[-/.]\d+")
DATE_HINT = " A date is written with its time, to the second: 2027-03-01 23:59:00."


def read_toml(file: Path, convert: Callable[[Tables], T]) -> T:
    """Parse and convert a TOML file. An error gives the file and the line."""
    try:
        tables = tomllib.loads(text := file.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not in UTF-8, which TOML requires: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        hint = DATE_HINT if at and DATE.search(text.split("\n")[int(at[1]) - 1]) else ""
        raise UserError(f"{file}: {error}. Correct the TOML syntax there.{hint}") from None
    try:
        return convert(tables)
    except msgspec.ValidationError as error:
        keys = _keys_of(str(error), tables, convert)
        cause = str(error).partition(" - at `")[0]
        setting = f"`{'.'.join(keys)}`" if keys else "the top of the file"
        hint = DATE_HINT if "datetime" in cause else ""
        raise UserError(f"{place_in(file, keys)}: {cause}. Correct {setting}.{hint}") from None


def place_in(file: Path, keys: Sequence[str], quoting: str = "") -> str:
    """The file and the line where a key is first set, or where its value quotes some text."""
    lines = file.read_text("utf-8-sig").split("\n")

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


def _keys_of(error: str, tables: Tables, convert: Callable[[Tables], object]) -> list[str]:
    """The way to the setting that is wrong. msgspec writes `[...]` for a key of the author's."""
    keys: list[str] = []

    def is_at_fault(key: str) -> bool:
        alone = copy.deepcopy(tables)
        table = table_at(alone, keys)
        for other in table.keys() - {key}:
            del table[other]
        try:
            convert(alone)
        except msgspec.ValidationError as again:
            return str(again) == error
        return False

    steps = re.findall(r"\[[^\]]*\]|[\w-]+", error.partition(" - at `$")[2])
    for step in steps + re.findall(r"unknown field `([^`]+)`", error):
        table = table_at(tables, keys)
        if isinstance(table, dict) and step == "[...]":
            step = next(filter(is_at_fault, table), step)
        if not isinstance(table, dict) or step not in table:
            break
        keys.append(step)
    return keys
