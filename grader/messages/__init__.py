"""Turns message ids into words. Each TOML file here holds one stage's messages.

A table with `en` and `fr` is a message, and its dotted name is its id. `{name}` stands for an
argument.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import msgspec

from grader.results import Message
from grader.settings import Language, Text

PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


def label(person: Named) -> str:
    """How staff are told of someone: `Ada Lovelace [4821]`, or the id alone."""
    return f"{person.name} [{person.id}]" if person.name not in ("", person.id) else person.id


def flatten(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Text]]:
    """The messages of a parsed TOML file, by dotted id."""
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise msgspec.ValidationError(f"Expected `en` and `fr` - at `$.{prefix}{name}`")
        if "en" in table:
            yield prefix + name, Text(en=str(table["en"]), fr=str(table.get("fr", "")))
        else:
            yield from flatten(table, f"{prefix}{name}.")


@cache
def engine_messages() -> Mapping[str, Text]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return dict(pair for file in files for pair in flatten(tomllib.loads(file.read_text("utf-8"))))


class Wording:
    """One language, over the engine's messages and an assignment's. It gives plain text."""

    def __init__(self, language: Language, messages: Mapping[str, Text] | None = None) -> None:
        self.language = language
        self._texts = {**engine_messages(), **(messages or {})}

    def __call__(self, message: Message | Text | str, /, **args: Any) -> str:
        """The words for a message, or for an id and its arguments."""
        if isinstance(message, Text):
            return message.say(self.language)
        if isinstance(message, Message):
            args, message = message.args, message.id
        text = self._texts.get(message)
        if text is None:
            return message

        def fill(match: re.Match[str]) -> str:
            return self._argument(args[match[1]]) if match[1] in args else match[0]

        return PLACEHOLDER.sub(fill, text.say(self.language))

    def number(self, value: float, spec: str = ".4g") -> str:
        text = format(value + 0.0, spec).replace("-", "−")
        return text.replace(".", ",") if self.language == "fr" else text

    def _argument(self, value: Any) -> str:
        if isinstance(value, Message):
            return self(value)
        if isinstance(value, dict):  # a message inside another, read back from storage
            return self(msgspec.convert(value, Message))
        if isinstance(value, list | tuple):
            decimal_commas = self.language == "fr" and any(isinstance(v, float) for v in value)
            return (" ; " if decimal_commas else ", ").join(map(self._argument, value))
        return self.number(value) if isinstance(value, float) else str(value)
