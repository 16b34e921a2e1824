"""mistakes.toml: each mistake as a small change to the reference, with its explanation."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated

from msgspec import Meta

from grader.assignment import Assignment
from grader.assignment.cells import Place, cells_of, with_cells
from grader.results import Files, MistakeInfo
from grader.settings import Settings, Text
from grader.settings.base import Section
from grader.settings.reading import placed, problems_of, read_as, read_tables, refuse
from grader.settings.schema import Fault, conformed, did_you_mean

MISTAKES_FILE = "mistakes.toml"

Way = dict[str, str]
"""Text of the reference's code → what replaces it."""
Share = Annotated[float, Meta(ge=0, le=1)]
WAYS_EXAMPLE = '[{ "text of the reference" = "what replaces it" }]'


class Mistake(Section, frozen=True):
    title: Text
    explanation: Text
    ways: Annotated[tuple[Way, ...], Meta(min_length=1, examples=[WAYS_EXAMPLE])]
    experiment: Text = Text("")
    parts: tuple[str, ...] = ()
    """Its own part first, then the others where it may cost points. By default, any."""
    keeps: Annotated[tuple[Share, Share], Meta(examples=["[0.2, 0.5]"])] = (0, 1)
    """The least and the greatest share of its own part that it earns."""
    equation: str = ""
    any_answer: tuple[str, ...] = ()

    def info(self, name: str) -> MistakeInfo:
        return MistakeInfo(name, self.title, self.explanation, self.experiment, self.equation)

    def is_judged(self, settings: Settings) -> bool:
        """False if its own part is switched off, or marked by hand."""
        return not self.parts or self.parts[0] in settings.judged_parts

    def tried_on(self, settings: Settings) -> frozenset[str]:
        """The parts to run on it. One with requirements is slow, so it must be listed."""
        quick = settings.judged_parts - (settings.requirements.keys() - set(self.parts))
        return quick or settings.judged_parts


def load_mistakes(assignment: Assignment) -> dict[str, Mistake]:
    file = assignment.folder / MISTAKES_FILE
    return read_as(file, dict[str, Mistake]) if file.is_file() else {}


def problems_in_mistakes(
    assignment: Assignment, code: Files | None, questions: Collection[str] | None
) -> list[str]:
    """All that is wrong in the file, given the reference's code and the probes' and checks' names.

    Either is None if it could not be read. Each key is looked at alone, so that a fault in one
    does not hide a fault in the next.
    """
    file = assignment.folder / MISTAKES_FILE
    if not file.is_file():
        return []
    if problems := problems_of(read_tables, file):
        return problems
    tables, faults = conformed(read_tables(file), dict[str, Mistake])
    unreadable, parts = {fault.keys[:2] for fault in faults}, assignment.settings.parts
    cells = None if code is None else cells_of(code)
    for name, table in tables.items():
        items = table.items() if isinstance(table, dict) else ()
        sound = {key: value for key, value in items if (name, key) not in unreadable}
        for part in sound.get("parts", ()):
            if parts and part not in parts:
                text = f"there is no part '{part}'. {did_you_mean(part, parts)}"
                faults.append(Fault((name, "parts"), text))
        if "keeps" in sound and not table.get("parts") and len(parts) > 1:
            text = f'`keeps` is a share of a part: name it. For example: parts = ["{min(parts)}"]'
            faults.append(Fault((name, "keeps"), text))
        for asked in sound.get("any_answer", ()):
            if questions is not None and asked not in questions:
                text = (
                    f"there is no probe '{asked}', and no check. {did_you_mean(asked, questions)}"
                )
                faults.append(Fault((name, "any_answer"), text))
        for way in sound.get("ways", ()) if cells else ():
            faults += [
                Fault((name, "ways"), text, old) for old, text in _changed(cells or {}, way)[1]
            ]
    return placed(file, faults)


def mutant(code: Files, name: str, way: Way) -> Files:
    """The reference's code with a mistake made in it."""
    cells, faults = _changed(cells_of(code), way)
    refuse(f"{name}: {text}" for _, text in faults)
    return with_cells(code, cells)


def _changed(cells: dict[Place, str], way: Way) -> tuple[dict[Place, str], list[tuple[str, str]]]:
    """The changed code, and each quoted text that cannot be replaced, with the reason."""
    cells, faults = dict(cells), []
    for old, new in way.items():
        places = [place for place, text in cells.items() for _ in range(text.count(old))]
        if len(places) == 1:
            cells[places[0]] = cells[places[0]].replace(old, new)
            continue
        if old in ("old", "from", "find", "replace") and len(way) == 2:
            return cells, [(old, f"the key is the text itself. For example: ways = {WAYS_EXAMPLE}")]
        count = f"{old!r} is in the reference's code {len(places)} times"
        faults.append((old, f"{count}. Quote text that is there exactly once{_where(old, cells)}"))
    return cells, faults


def _where(old: str, cells: dict[Place, str]) -> str:
    """The end of a sentence: the lines that hold this text, or else the nearest."""
    lines = [line.strip() for text in cells.values() for line in text.split("\n")]
    first = old.strip().partition("\n")[0]
    found = [line for line in lines if first in line] or get_close_matches(first, lines, 1, 0.5)
    return f", from: {' | '.join(found[:3])}" if found else "."
