"""mistakes.toml: each mistake as a small change to the reference, with its explanation."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Annotated

import msgspec

from grader.assignment import Assignment
from grader.assignment.cells import Place, cells_of, with_cells
from grader.errors import UserError
from grader.results import Files, MistakeInfo
from grader.settings import Text
from grader.settings.base import Section
from grader.settings.reading import place_in, read_toml

MISTAKES_FILE = "mistakes.toml"

Way = dict[str, str]
"""Text of the reference's code → what replaces it."""
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Mistake(Section, frozen=True):
    title: Text
    explanation: Text
    experiment: Text
    ways: Annotated[tuple[Way, ...], msgspec.Meta(min_length=1)]
    parts: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """Its own part first, then the others where it may cost points."""
    keeps: tuple[Share, Share]
    """The least and the greatest share of its own part that it earns."""
    equation: str = ""
    any_answer: tuple[str, ...] = ()

    def info(self, name: str) -> MistakeInfo:
        return MistakeInfo(name, self.title, self.explanation, self.experiment, self.equation)


def load_mistakes(assignment: Assignment) -> dict[str, Mistake]:
    file = assignment.folder / MISTAKES_FILE
    if not file.is_file():
        return {}
    mistakes = read_toml(file, lambda tables: msgspec.convert(tables, dict[str, Mistake]))
    for name, mistake in mistakes.items():
        if unknown := set(mistake.parts) - assignment.settings.parts.keys():
            raise UserError(
                f"{place_in(file, [name, 'parts'])}: there is no part '{min(unknown)}'. "
                f"Choose among {', '.join(assignment.settings.parts)}."
            )
    return mistakes


def verify_mistakes(assignment: Assignment, code: Files, probes: Collection[str]) -> None:
    """Whether each mistake can be made in this code, and names probes that exist."""
    file, cells = assignment.folder / MISTAKES_FILE, cells_of(code)
    for name, mistake in load_mistakes(assignment).items():
        if unknown := set(mistake.any_answer) - set(probes):
            where = place_in(file, [name, "any_answer"])
            raise UserError(f"{where}: there is no probe '{min(unknown)}' in probes.py.")
        for way in mistake.ways:
            _changed(cells, way, partial(place_in, file, [name, "ways"]))


def mutant(code: Files, name: str, way: Way) -> Files:
    """The reference's code with a mistake made in it."""
    return with_cells(code, _changed(cells_of(code), way, lambda _: name))


def _changed(cells: dict[Place, str], way: Way, where: Callable[[str], str]) -> dict[Place, str]:
    cells = dict(cells)
    for old, new in way.items():
        places = [place for place, text in cells.items() for _ in range(text.count(old))]
        if len(places) != 1:
            raise UserError(
                f"{where(old)}: {old!r} is in the reference's code {len(places)} times. "
                "Quote text that is there exactly once."
            )
        cells[places[0]] = cells[places[0]].replace(old, new)
    return cells
