"""An author's script or notebook as pieces of code, to read or to change."""

import json
from collections.abc import Mapping
from typing import Any

from grader.errors import UserError
from grader.results import Files

Place = tuple[str, int]
"""A file, and the number of a cell counting from 1. A script is its own cell 0."""


def label_of(place: Place) -> str:
    file, cell = place
    return f"{file} (cell {cell})" if cell else file


def cells_of(files: Files, kind: str = "code") -> dict[Place, str]:
    """The `code` or the `markdown` of these files, with Unix line endings."""
    found = {}
    for name, content in files.items():
        if name.endswith(".ipynb"):
            for number, cell in enumerate(_notebook(name, content)["cells"], 1):
                if cell["cell_type"] == kind:
                    found[name, number] = "".join(cell["source"])
        elif name.endswith(".py" if kind == "code" else ".md"):
            try:
                found[name, 0] = content.decode("utf-8-sig")
            except UnicodeDecodeError:
                raise UserError(f"The reference's {name} is not in UTF-8: save it so.") from None
    return {place: text.replace("\r\n", "\n") for place, text in found.items()}


def with_cells(files: Files, changed: Mapping[Place, str]) -> Files:
    """The same files with other text in these places. A changed notebook loses its outputs."""
    result = dict(files)
    for name in {name for name, _ in changed}:
        if (name, 0) in changed:
            result[name] = changed[name, 0].encode()
            continue
        notebook = _notebook(name, files[name])
        for number, cell in enumerate(notebook["cells"], 1):
            if (name, number) in changed:
                cell["source"] = changed[name, number].splitlines(keepends=True)
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        notebook.get("metadata", {}).pop("widgets", None)  # outputs too, kept apart
        result[name] = (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
    return result


def _notebook(name: str, content: bytes) -> Any:
    try:
        notebook = json.loads(content)
        if all({"cell_type", "source"} <= cell.keys() for cell in notebook["cells"]):
            return notebook
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise UserError(f"The reference's {name} is not a notebook: save it again from Jupyter.")
