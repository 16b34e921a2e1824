"""The notebook that a kernel is running: the saved one, with each cell as it was last run.

A kernel keeps only the text of what it ran, so a run is matched to its cell by what it holds.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from grader.results import Files
from grader.selfcheck.code_cell import CodeCell
from grader.support.notebooks import Notebook, is_notebook, read_notebook

ALIKE = 0.7
"""The share of its words that a cell keeps when it is edited."""


class LiveNotebook(NamedTuple):
    name: str
    content: bytes
    unsaved: tuple[str, ...]
    """The first line of each cell that was run, and that the saved file lacks."""
    has_graded_code: bool
    """Whether the kernel has defined one of the assignment's names."""


@dataclass(eq=False)
class _Place:
    """One cell of the notebook."""

    fields: dict[str, Any]
    saved: CodeCell | None
    """None for a cell that the file does not have."""
    now: CodeCell
    run: CodeCell | None = None


def live_notebook(
    history: Sequence[str], files: Files, graded: Collection[str], default_name: str
) -> LiveNotebook:
    """`history` starts at `In [1]`. Of the notebooks in `files`, the first that fits best wins."""
    runs = {count: run for count, text in enumerate(history, 1) if (run := CodeCell(text)).is_work}
    read = {name: read_notebook(data) for name, data in files.items() if is_notebook(name)}
    notebooks = {name: _places(each) for name, each in read.items() if each}
    fits = {name: _fit(places, runs.values()) for name, places in notebooks.items()}
    name = max(fits, key=fits.__getitem__, default=default_name)
    places, notebook = notebooks.get(name, []), read.get(name)
    was_run = {run.code for run in runs.values()}
    for run in _not_deleted(runs, history, places):
        _put(run, places, was_run)
    cells = [{**p.fields, "source": p.now.text} if _is_code(p) else p.fields for p in places]
    content = json.dumps({**(notebook.content if notebook else {}), "cells": cells}).encode()
    has_graded_code = any(not run.defines.isdisjoint(graded) for run in runs.values())
    # What is typed in a console, beside scripts, belongs to no notebook.
    is_its_kernel = has_graded_code or any(fits.get(name, ()))
    saved = {place.saved.code for place in places if place.saved}
    unsaved = [p.now for p in places if p.run and p.run.code not in saved and p.now.is_work]
    first_lines = (cell.text.strip().partition("\n")[0][:60] for cell in unsaved)
    return LiveNotebook(name, content, tuple(first_lines) if is_its_kernel else (), has_graded_code)


def _places(notebook: Notebook) -> list[_Place]:
    cells = [(c.fields, CodeCell(c.text if c.kind == "code" else "")) for c in notebook.cells]
    return [_Place(fields, cell, cell) for fields, cell in cells]


def _is_code(place: _Place) -> bool:
    return place.fields.get("cell_type") == "code"


def _fit(places: list[_Place], runs: Collection[CodeCell]) -> tuple[int, int]:
    """How many of the runs, and of their definitions, a saved notebook has."""
    same = {place.now.code for place in places} & {run.code for run in runs}
    defined = {name for run in runs for name in run.defines}
    return len(same), len(defined & {name for place in places for name in place.now.defines})


def _not_deleted(
    runs: dict[int, CodeCell], history: Sequence[str], places: list[_Place]
) -> list[CodeCell]:
    """The runs, less those that left no trace in a file that was saved after them."""
    counts = {n: p.now for p in places if isinstance(n := p.fields.get("execution_count"), int)}
    matching = (n for n, text in enumerate(history, 1) if counts.get(n) == CodeCell(text))
    saved_after = max(matching, default=0)
    # The counts may be an earlier kernel's, so they never excuse a definition that differs.
    defined = {name for place in places for name in place.now.defines}
    return [
        run for n, run in runs.items() if n > saved_after or n in counts or run.defines & defined
    ]


def _put(run: CodeCell, places: list[_Place], was_run: set[str]) -> None:
    """Put a run in the place of the cell that it is a version of, or else at the end."""
    same = (p for p in places for cell in (p.saved, p.run) if cell and cell.code == run.code)
    edited = (place for place in places if _may_be_edit(run, place.now, was_run))
    home = next(same, None) or max(edited, key=lambda p: _likeness(run, p.now), default=None)
    if home is None:
        places.append(home := _Place({"cell_type": "code"}, None, run))
    home.now = home.run = run
    is_saved = home.saved is not None and home.saved.code == run.code
    if not is_saved:
        _bring_forward(home, places)
    # An earlier class may be used on the way here. An earlier test would only be run twice.
    replaced = {name for name in run.defines if name.lower().startswith("test")}
    for place in places:
        if place is home:
            replaced = run.defines
        elif place.now.defines & replaced and not (is_saved and place.now == place.saved):
            place.now = place.now.without(replaced)


def _may_be_edit(run: CodeCell, cell: CodeCell, was_run: set[str]) -> bool:
    if cell.defines and run.binds >= cell.binds:
        return True
    # A cell that was run as it stands may have been copied, unless it is a test to be mended.
    is_bare_test = not cell.defines and any(word.startswith("assert") for word in cell.words)
    may_go = cell.code not in was_run or (is_bare_test and run.binds >= cell.binds)
    return may_go and bool(cell.words) and _likeness(run, cell) >= ALIKE


def _likeness(one: CodeCell, other: CodeCell) -> float:
    return SequenceMatcher(None, one.words, other.words).quick_ratio()


def _bring_forward(home: _Place, places: list[_Place]) -> None:
    """Move before an edited cell the new ones that alone give it a variable or an import."""
    at = places.index(home)
    needed = set(home.now.words).difference(*(place.now.binds for place in places[: at + 1]))
    moved = [p for p in places[at:] if not p.saved and needed & (p.now.binds - p.now.defines)]
    places[at:] = [*moved, *(place for place in places[at:] if place not in moved)]
