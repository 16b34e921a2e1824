"""Messages, the catalogue of their texts, and how one is put into words."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec

Language = Literal["en", "fr"]
LANGUAGES: tuple[Language, ...] = ("en", "fr")
PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")
PACKED_FILE = "messages.msgpack"
"""A kit has this in place of the TOML files, which take far longer to parse."""
CELL_LABEL = re.compile(r"(.*) \(cell (\d+)\)")
"""How tracebacks name a notebook's cell. As the argument `file`, it is put into the language."""


class Text(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Words that someone reads, in each language."""

    en: str
    fr: str = ""

    def say(self, language: Language) -> str:
        return self.fr if language == "fr" and self.fr else self.en


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    """Words for a reader, chosen by id. Arguments are text, numbers, lists or other messages."""

    id: str
    args: dict[str, Any] = {}


def msg(message_id: str, /, **args: Any) -> Message:
    return Message(message_id, args)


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
    folder = Path(__file__).parent
    if (folder / PACKED_FILE).is_file():
        return msgspec.msgpack.decode((folder / PACKED_FILE).read_bytes(), type=dict[str, Text])
    return _read(folder)


@cache
def staff_messages() -> Mapping[str, Text]:
    """Apart from the others, so that workers and the self-check need not read them."""
    return _read(Path(__file__).parent / "staff")


def _read(folder: Path) -> Mapping[str, Text]:
    files = sorted(folder.glob("*.toml"))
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
        text = self.text_of(message, args)
        if text is None:
            return message
        return self._filled(text.say(self.language), args)

    def text_of(self, message_id: str, args: Mapping[str, Any]) -> Text | None:
        """The text with this id, in the form that `n` asks for. French counts zero as singular."""
        n = args.get("n")
        singular = n == 1 or (n == 0 and self.language == "fr")
        ids = message_id, f"{message_id}.{'one' if singular else 'other'}"
        own = self._texts.get(ids[0]) or self._texts.get(ids[1])
        return own or staff_messages().get(ids[0]) or staff_messages().get(ids[1])

    def digits(self, number: object) -> str:
        """A number with all the digits that it has, and the language's decimal sign."""
        return str(number).replace(".", ",") if self.language == "fr" else str(number)

    def number(self, value: float, spec: str = ".4g") -> str:
        return self.digits(format(value + 0.0, spec).replace("-", "−"))

    def _filled(self, template: str, args: Mapping[str, Any]) -> str:
        def fill(match: re.Match[str]) -> str:
            if match[1] not in args:
                return match[0]
            value = args[match[1]]
            if match[1] == "file" and type(value) is str and (cell := CELL_LABEL.fullmatch(value)):
                value = msg("page.cell-of", file=cell[1], n=cell[2])
            return self._argument(value)

        return PLACEHOLDER.sub(fill, template)

    def _argument(self, value: Any) -> str:
        if isinstance(value, Message | Text):
            return self(value)
        if isinstance(value, Decimal):
            return self.digits(value)
        if isinstance(value, dict):  # a message inside another, read back from storage
            return self(msgspec.convert(value, Message))
        if isinstance(value, list | tuple):
            decimal_commas = self.language == "fr" and any(isinstance(v, float) for v in value)
            return (" ; " if decimal_commas else ", ").join(map(self._argument, value))
        return self.number(value) if isinstance(value, float) else str(value)
