"""[names] as people write it: with quoted keys, dotted keys, or a table for each class."""

import re
from collections.abc import Iterator
from typing import Any

NAMES = "names"
NAMES_TABLE = re.compile(rf"(?ms)^[ \t]*\[[ \t]*{NAMES}[ \t]*\].*?(?=^[ \t]*\[|\Z)")
DOTTED_KEY = re.compile(r"(?m)^([ \t]*)(\w+(?:[ \t]*\.[ \t]*\w+)+)(?=[ \t]*=)")
FROM_THE_TOP = re.compile(rf"(?m)^([ \t]*{NAMES}\.)(\w+(?:\.\w+)+)(?=[ \t]*=)")


def with_quoted_names(text: str) -> str:
    """TOML refuses `A = "B"` beside `A.x = "y"`, which is how people write this table."""
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", text, maxsplit=1)
    text = "".join([FROM_THE_TOP.sub(r'\1"\2"', top), *tables])
    return NAMES_TABLE.sub(lambda table: DOTTED_KEY.sub(r'\1"\2"', table[0]), text)


def entries_of(table: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value of a table and of those inside it, with the keys that lead to it."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from entries_of(value, (*keys, key))
        else:
            yield (*keys, key), value


def with_flat_names(tables: dict[str, Any]) -> dict[str, Any]:
    """An assignment.toml whose [names] has one key for each name, so that layers merge by name."""
    if not isinstance(tables.get(NAMES), dict):
        return tables
    return tables | {NAMES: {".".join(keys): new for keys, new in entries_of(tables[NAMES])}}
