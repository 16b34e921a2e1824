"""Reads an assignment's messages/, in one language or in both."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from grader.settings import LANGUAGES, Text
from grader.settings.reading import Tables, placed, read_tables, refuse
from grader.settings.schema import Keys, conformed


def message_files(folder: Path) -> list[Path]:
    """A later file's messages win."""
    return sorted(folder.glob("messages/*.toml"))


def read_messages(file: Path) -> dict[str, Text]:
    """By dotted id."""
    texts, faults = {}, []
    for keys, written in _written(read_tables(file), ()):
        text, found = conformed(written, Text, keys)
        faults += found
        if not found:
            texts[".".join(keys)] = msgspec.convert(text, Text)
    refuse(placed(file, faults))
    return texts


def _written(tables: Tables, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    for name, value in tables.items():
        if isinstance(value, dict) and not value.keys() & set(LANGUAGES):
            yield from _written(value, (*keys, name))
        else:
            yield (*keys, name), value
