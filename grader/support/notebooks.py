"""Jupyter notebooks, as people's editors save them."""

import json
from typing import Any, NamedTuple

from grader.support.text import decode, unix_lines


class Cell(NamedTuple):
    number: int
    """From 1, counting cells of every kind."""
    kind: str
    text: str
    """With Unix line endings."""
    fields: dict[str, Any]
    """The cell's own place in the notebook's `content`."""


class Notebook(NamedTuple):
    content: dict[str, Any]
    """Its JSON, in version 4 of the format."""
    cells: list[Cell]


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def cell_label(file: str, number: int) -> str:
    return f"{file} (cell {number})"


def read_notebook(data: bytes) -> Notebook | None:
    """None if this is no notebook. It is not validated, since that refuses damaged cell ids."""
    try:
        content = json.loads(decode(data), strict=False)
        if "cells" not in content:
            import nbformat  # slow to import, and needed only for the older formats

            old = nbformat.reader.reads(json.dumps(content))  # type: ignore[no-untyped-call]
            content = nbformat.convert(old, 4)  # type: ignore[no-untyped-call]
        cells = [
            Cell(number, str(cell.get("cell_type")), _text(cell.get("source") or ""), cell)
            for number, cell in enumerate(content["cells"], 1)
            if isinstance(cell, dict)
        ]
    except (ImportError, MemoryError):
        raise
    except Exception:  # nbformat raises whatever a malformed file leads it to
        return None
    return Notebook(content, cells)


def _text(source: str | list[str]) -> str:
    text = "".join(source).encode(errors="replace").decode()  # JSON can hold half a character
    return unix_lines(text)
