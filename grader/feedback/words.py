"""Messages and numbers for a page. A message's own backticks mark code; arguments stay text."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from markupsafe import Markup, escape

from grader.messages import Wording
from grader.results import Message, Rubric
from grader.settings import Language, Text

CODE = re.compile(r"`([^`]+)`")
FRENCH_SPACE = re.compile(r" (?=[:;?!»%])|(?<=«) ")
LONGEST_INLINE_LIST = 3


class PlainWords(Wording):
    """Plain text, with what pages and the terminal both need besides messages."""

    @classmethod
    def of(cls, rubric: Rubric, language: Language | None = None) -> Self:
        """The same object for the same wording, so that pages can share what it has drawn."""
        titles = (
            (f"part-title.{name}", part.title) for name, part in rubric.settings.parts.items()
        )
        return cls._of(language or rubric.settings.language, (*titles, *rubric.messages.items()))

    @classmethod
    @lru_cache(maxsize=8)
    def _of(cls, language: Language, messages: tuple[tuple[str, Text], ...]) -> Self:
        return cls(language, dict(messages))

    def count(self, message_id: str, n: int, /, **args: Any) -> str:
        """The message in the form, `one` or `other`, that `n` asks for."""
        return self(message_id, n=n, **args)

    def points(self, value: float, *, signed: bool = False) -> str:
        return self.number(round(value, 2), "+.10g" if signed else ".10g")

    def figure(self, value: float, digits: int = 4) -> str:
        """A number that came from a student's code."""
        if math.isnan(value):
            return "NaN"
        return self.number(value, f".{digits}g").replace("inf", "∞")

    def cell(self, value: float, digits: int) -> str:
        """A number of an array. One that was rounded keeps its last zeros, to align columns."""
        if not math.isfinite(value) or math.isclose(float(f"{value:.{digits}g}"), value):
            return self.figure(value, digits)
        return self.number(value, f"#.{digits}g").rstrip(".,")

    def time(self, time: datetime) -> str:
        day = time.strftime("%d/%m/%Y" if self.language == "fr" else "%Y-%m-%d")
        return f"{day} {time:%H:%M %Z}".strip()


class Words(PlainWords):
    """Gives HTML, in which everything is escaped."""

    def __init__(self, language: Language, messages: Mapping[str, Text] | None = None) -> None:
        super().__init__(language, messages)
        self.plain = PlainWords(language, messages)
        """For attributes, titles and SVG, where there can be no tags."""

    def __call__(self, message: Message | Text | str, /, **args: Any) -> Markup:
        if isinstance(message, Message):
            args, message = message.args, message.id
        text = message if isinstance(message, Text) else self.text_of(message, args)
        if text is None:
            return escape(message)
        return Markup(self._filled(_as_html(text.say(self.language), self.language), args))

    def listing(self, message: Message) -> Markup:
        """A message in which a long list has a line for each entry."""
        lists = {
            name: Markup(",").join(Markup("<br>") + Markup(self._argument(one)) for one in value)
            for name, value in message.args.items()
            if isinstance(value, list | tuple) and len(value) > LONGEST_INLINE_LIST
        }
        return self(message.id, **{**message.args, **lists})

    def _argument(self, value: Any) -> str:
        if isinstance(value, Markup):  # built by a template, such as a link
            return value
        text = super()._argument(value)
        made_of_escaped_pieces = isinstance(value, Message | Text | dict | list | tuple)
        return text if made_of_escaped_pieces else escape(text)


@lru_cache(maxsize=4096)
def _as_html(template: str, language: Language) -> str:
    pieces = CODE.split(str(escape(template)))
    pieces[1::2] = [f"<code>{code}</code>" for code in pieces[1::2]]
    if language == "fr":
        pieces[::2] = [FRENCH_SPACE.sub("\N{NO-BREAK SPACE}", prose) for prose in pieces[::2]]
    return "".join(pieces)
