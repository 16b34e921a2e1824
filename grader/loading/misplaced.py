"""Code where Python would not look for it: under another suffix, in raw cells, or in a text.

It is read only when scripts and code cells leave one of the assignment's names blank or missing.
"""

import ast
import html
import re
from collections.abc import Sequence

from grader.loading.sources import (
    MAX_NOTEBOOK_BYTES,
    MAX_SCRIPT_BYTES,
    MAX_SCRIPT_LINES,
    SCRIPTS,
    Source,
    holds_notebook,
    notebook_sources,
    size_of,
    try_parse,
)
from grader.results import Files, Findings, Review, msg
from grader.support.notebooks import is_notebook, read_notebook
from grader.support.text import decode, is_readable, unix_lines

MAX_MISPLACED = 10
"""Files read in this way."""

_TAG = re.compile(r"</?[a-zA-Z!][^<>]*+>")
_FENCE = re.compile(r"^ *(?:```|~~~).*", re.M)


def misplaced_sources(
    files: Files, names: Sequence[str]
) -> tuple[dict[str, list[Source]], dict[str, Findings]]:
    """The cells of each such file, and what to say of the file if it is graded."""
    defines = re.compile(rf"^(?:class|def) +(?:{'|'.join(map(re.escape, names))})\b", re.M)
    found: dict[str, list[Source]] = {}
    remarks: dict[str, Findings] = {}
    for path in sorted(files):
        content = files[path]
        if len(found) == MAX_MISPLACED or not any(name.encode() in content for name in names):
            continue
        if is_notebook(path) or holds_notebook(content):
            cells, would_run = _from_notebook(path, content, defines)
        elif not path.lower().endswith(SCRIPTS):
            cells, would_run = _from_text(path, content, defines)
        else:
            continue
        if cells:
            found[path] = cells
            note = msg("loading.other-suffix" if would_run else "loading.code-in-text", file=path)
            remarks[path] = Findings((note,), () if would_run else (Review(note),))
    return found, remarks


def _from_notebook(
    path: str, content: bytes, defines: re.Pattern[str]
) -> tuple[list[Source], bool]:
    """Its code cells with any other cell that defines a graded name, and whether there is none."""
    notebook = read_notebook(content) if len(content) <= MAX_NOTEBOOK_BYTES else None
    cells = notebook.cells if notebook else []
    others = [cell for cell in cells if cell.kind != "code" and defines.search(cell.text)]
    if not others and path.lower().endswith((*SCRIPTS, ".ipynb")):
        return [], True
    texts = {cell.number: _FENCE.sub("", cell.text) for cell in others}
    texts |= {cell.number: cell.text for cell in cells if cell.kind == "code"}
    return _within_limits(path, dict(sorted(texts.items())), True), not others


def _from_text(path: str, content: bytes, defines: re.Pattern[str]) -> tuple[list[Source], bool]:
    """Its text if that defines a graded name, and whether all of it is Python."""
    if len(content) > MAX_SCRIPT_BYTES or not is_readable(text := unix_lines(decode(content))):
        return [], True
    if isinstance(try_parse(text), ast.Module):
        return _within_limits(path, {0: text}, False) if defines.search(text) else [], True
    if path.lower().endswith((".html", ".htm")):
        text = html.unescape(_TAG.sub(lambda tag: "\n" * tag[0].count("\n"), text))
    text = _FENCE.sub("", text)
    return _within_limits(path, {0: text}, False) if defines.search(text) else [], False


def _within_limits(path: str, texts: dict[int, str], is_cells: bool) -> list[Source]:
    size, lines = size_of(texts)
    if size > MAX_SCRIPT_BYTES or lines > MAX_SCRIPT_LINES:
        return []
    if is_cells:
        return [cell for module, cell in notebook_sources(path, texts) if module == path]
    return [Source(path, texts[0])]
