"""mistakes.toml: each mistake as a small change to the reference, with its explanation."""

from typing import Annotated

import msgspec

from grader.assignment import Assignment, read_toml
from grader.errors import UserError
from grader.results import Files, MistakeInfo
from grader.settings import Text
from grader.settings.base import Section

MISTAKES_FILE = "mistakes.toml"

Way = dict[str, str]
"""Text of the reference's code → what replaces it."""


class Mistake(Section, frozen=True):
    title: Text
    explanation: Text
    experiment: Text
    ways: Annotated[tuple[Way, ...], msgspec.Meta(min_length=1)]
    parts: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """Its own part first, then the others where it may cost points."""
    keeps: tuple[float, float]
    """The least and the greatest share of its own part that it earns."""
    equation: str = ""
    any_answer: tuple[str, ...] = ()

    def info(self, name: str) -> MistakeInfo:
        return MistakeInfo(name, self.title, self.explanation, self.experiment, self.equation)


def load_mistakes(assignment: Assignment) -> dict[str, Mistake]:
    file = assignment.folder / MISTAKES_FILE
    if not file.is_file():
        return {}

    def convert(tables: dict[str, object]) -> dict[str, Mistake]:
        mistakes = {}
        for name, table in tables.items():
            try:
                mistakes[name] = mistake = msgspec.convert(table, Mistake)
            except msgspec.ValidationError as error:
                text = str(error) if "`$" in str(error) else f"{error} - at `$`"
                raise msgspec.ValidationError(text.replace("`$", f"`$.{name}")) from None
            if unknown := set(mistake.parts) - assignment.settings.parts.keys():
                raise msgspec.ValidationError(f"No part {min(unknown)} - at `$.{name}.parts`")
        return mistakes

    return read_toml(file, convert)


def mutant(code: Files, name: str, way: Way) -> Files:
    """The reference's code with a mistake made in it."""
    files = {path: content.replace(b"\r\n", b"\n") for path, content in code.items()}
    for old, new in way.items():
        places = [path for path in files for _ in range(files[path].count(old.encode()))]
        if len(places) != 1:
            raise UserError(
                f"{MISTAKES_FILE}, [{name}]: {old!r} is in the reference's code {len(places)} "
                "times. Quote text that is there exactly once."
            )
        files[places[0]] = files[places[0]].replace(old.encode(), new.encode())
    return files
