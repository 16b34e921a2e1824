"""An author's script or notebook as pieces of code, to read or to change."""

import json
from collections.abc import Mapping

from grader.errors import UserError
from grader.results import Files
from grader.support.notebooks import Notebook, cell_label, is_notebook, read_notebook

Place = tuple[str, int]
"""A file, and the number of a cell counting from 1. A script is its own cell 0."""


def label_of(place: Place) -> str:
    file, cell = place
    return cell_label(file, cell) if cell else file


def cells_of(files: Files, kind: str = "code") -> dict[Place, str]:
    """The `code` or the `markdown` of these files, with Unix line endings."""
    found: dict[Place, str] = {}
    for name, content in files.items():
        if is_notebook(name):
            cells = _notebook(name, content).cells
            found |= {(name, cell.number): cell.text for cell in cells if cell.kind == kind}
        elif name.endswith(".py" if kind == "code" else ".md"):
            try:
                found[name, 0] = content.decode("utf-8-sig").replace("\r\n", "\n")
            except UnicodeDecodeError:
                raise UserError(f"The reference's {name} is not in UTF-8: save it so.") from None
    return found


def with_cells(files: Files, changed: Mapping[Place, str], keep_outputs: bool = False) -> Files:
    """The same files with other text in these places. A changed notebook may lose its outputs."""
    result = dict(files)
    for name in {name for name, _ in changed}:
        if (name, 0) in changed:
            result[name] = changed[name, 0].encode()
            continue
        notebook, cells = _notebook(name, files[name])
        for cell in cells:
            if (name, cell.number) in changed:
                cell.fields["source"] = changed[name, cell.number].splitlines(keepends=True)
            if cell.kind == "code" and not keep_outputs:
                cell.fields.update(outputs=[], execution_count=None)
        notebook.get("metadata", {}).pop("widgets", None)  # outputs too, kept apart
        result[name] = (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
    return result


def _notebook(name: str, content: bytes) -> Notebook:
    notebook = read_notebook(content)
    if notebook is None or len(notebook.cells) < len(notebook.content["cells"]):
        raise UserError(f"The reference's {name} is not a notebook: save it again from Jupyter.")
    return notebook
