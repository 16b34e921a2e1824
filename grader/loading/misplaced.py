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
"""Files that are looked at, of those that mention a graded name."""
MAX_PAGE_BYTES = 10_000_000
"""Of an HTML page, such as an exported notebook with its pictures."""

_TAG = re.compile(r"</?[a-zA-Z!][^<>]*+>")
_CODE_BLOCK = re.compile(r"<pre\b[^<>]*+>((?:(?!</?pre\b).)*+)", re.S | re.I)
_FENCE = re.compile(r"^ *(?:```|~~~).*", re.M)


def misplaced_sources(
    files: Files, names: Sequence[str]
) -> tuple[dict[str, list[Source]], dict[str, Findings]]:
    """The cells of each such file, and what to say of one that is graded or gives no cells."""
    defines = re.compile(rf"^(?:class|def) +(?:{'|'.join(map(re.escape, names))})\b", re.M)
    found: dict[str, list[Source]] = {}
    remarks: dict[str, Findings] = {}
    mentions = [name.encode(encoding) for name in names for encoding in ("utf-8", "utf-16-le")]
    paths = [path for path in sorted(files) if any(each in files[path] for each in mentions)]
    paths = [p for p in paths if not p.lower().endswith(SCRIPTS) or holds_notebook(files[p])]
    for path in [p for p in paths if len(files[p]) <= MAX_NOTEBOOK_BYTES][:MAX_MISPLACED]:
        is_cells = is_notebook(path) or b'"cell_type"' in files[path]
        is_unread = not is_notebook(path) and not path.lower().endswith(SCRIPTS)
        if is_cells and is_unread and read_notebook(files[path]) is None:
            damaged = msg("loading.damaged-notebook", file=path)
            remarks[path] = Findings((damaged,), (Review(damaged),))
            continue
        cells, would_run = (_from_notebook if is_cells else _from_text)(path, files[path], defines)
        if cells:
            found[path] = cells
            note = msg("loading.other-suffix" if would_run else "loading.code-in-text", file=path)
            remarks[path] = Findings((note,), () if would_run else (Review(note),))
    return found, remarks


def _from_notebook(
    path: str, content: bytes, defines: re.Pattern[str]
) -> tuple[list[Source], bool]:
    """Its code cells with any other cell that defines a graded name, and whether there is none."""
    notebook = read_notebook(content)
    cells = notebook.cells if notebook else []
    others = [cell for cell in cells if cell.kind != "code" and defines.search(cell.text)]
    if not others and path.lower().endswith((*SCRIPTS, ".ipynb")):
        return [], True
    texts = {cell.number: _FENCE.sub("", cell.text) for cell in others}
    texts |= {cell.number: cell.text for cell in cells if cell.kind == "code"}
    return _within_limits(path, dict(sorted(texts.items())), True), not others


def _from_text(path: str, content: bytes, defines: re.Pattern[str]) -> tuple[list[Source], bool]:
    """Its text if that defines a graded name, and whether all of it is Python."""
    is_page = path.lower().endswith((".html", ".htm"))
    if len(content) > (MAX_PAGE_BYTES if is_page else 2 * MAX_SCRIPT_BYTES):
        return [], True
    text = saved = unix_lines(decode(content))
    if is_page and (blocks := _CODE_BLOCK.findall(text)):
        text = html.unescape(_TAG.sub("", "\n".join(blocks)))
    text = _FENCE.sub("", text)
    cells = _within_limits(path, {0: text}, False) if defines.search(text) else []
    if not cells or not is_readable(text):
        return [], True
    return cells, text == saved and isinstance(try_parse(text), ast.Module)


def _within_limits(path: str, texts: dict[int, str], is_cells: bool) -> list[Source]:
    size, lines = size_of(texts)
    if size > MAX_SCRIPT_BYTES or lines > MAX_SCRIPT_LINES:
        return []
    if is_cells:
        return [cell for module, cell in notebook_sources(path, texts) if module == path]
    return [Source(path, texts[0])]
