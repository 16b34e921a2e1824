"""The Python in a hand-in: scripts, and the code cells of notebooks."""

import ast
import codecs
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.loading.magics import without_magics
from grader.results import Files, Findings, Message, Review, msg
from grader.support.notebooks import cell_label, is_notebook, read_notebook
from grader.support.text import decode, is_readable, unix_lines

MAX_FILES = 300
MAX_SCRIPT_BYTES = 500_000
MAX_NOTEBOOK_BYTES = 100_000_000
"""With its outputs. Its code counts as a script's does."""
MAX_CODE = 2_000_000
MAX_SCRIPT_LINES = 15_000
MAX_LINES = 40_000
"""A `;` or a `{` counts as a line: each can cost the parser as much."""

SCRIPTS = (".py", ".pyw", ".py.txt")
_WRITES_FILE = re.compile(r"%%(?:writefile|file) +(?:-a +)?[\"']?([^\n\"']+\.py)\b")
_RUNS_FILE = re.compile(r"""^%run +(?:-\w +)*+(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+)).*""", re.M)
_PYLAB = re.compile(r"^%pylab\b.*", re.M)
_AS_PYLAB = "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; from pylab import *"
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.M)
_WRAPS_PYTHON = re.compile(r"%%(?:time|timeit|capture|prun|ipytest|run_pytest)\b")


class Source(Struct, frozen=True):
    """A script, or one cell of a notebook. `file` is what tracebacks call it."""

    file: str
    text: str


def read_sources(files: Files, names: Sequence[str]) -> tuple[dict[str, list[Source]], Findings]:
    """Each module's cells, by path. Past a limit, files that name what is graded come first."""
    wanted = [name.encode() for name in names]
    paths = [path for path in files if path.lower().endswith((*SCRIPTS, ".ipynb"))]
    paths.sort(key=lambda path: (not any(name in files[path] for name in wanted), path))
    modules: dict[str, list[Source]] = {}
    too_large = {path: msg("loading.limit.files", limit=MAX_FILES) for path in paths[MAX_FILES:]}
    notes = []
    room, lines_left = MAX_CODE, MAX_LINES
    for path in paths[:MAX_FILES]:
        notebook = is_notebook(path) or holds_notebook(files[path])
        if notebook and len(files[path]) > MAX_NOTEBOOK_BYTES:
            too_large[path] = msg("loading.limit.notebook", limit=MAX_NOTEBOOK_BYTES // 10**6)
            continue
        if not notebook and (limit := _limit_passed(len(files[path]), 0, room, lines_left)):
            too_large[path] = limit
            continue
        texts = _code_cells(files[path]) if notebook else _script(files[path])
        if texts is None:
            notes.append(
                msg("loading.damaged-notebook", file=path)
                if notebook
                else msg("loading.not-text", file=path)
            )
            continue
        size, lines = size_of(texts)
        if limit := _limit_passed(size, lines, room, lines_left):
            too_large[path] = limit
            continue
        room, lines_left = room - size, lines_left - lines
        for module, cell in (
            notebook_sources(path, texts) if notebook else [(path, Source(path, texts[0]))]
        ):
            if module == path or module not in files:
                modules.setdefault(module, []).append(cell)
    if too_large:
        named = sorted(too_large)[:10]
        unread = [msg("loading.limit.passed", file=path, limit=too_large[path]) for path in named]
        notes.append(msg("loading.too-large", files=unread))
    return dict(sorted(modules.items())), Findings(tuple(notes), tuple(map(Review, notes)))


def _limit_passed(size: int, lines: int, room: int, lines_left: int) -> Message | None:
    """Which limit on code a file passes: its own, or what is left of the hand-in's."""
    if size > MAX_SCRIPT_BYTES:
        return msg("loading.limit.code", limit=MAX_SCRIPT_BYTES // 1000)
    if lines > MAX_SCRIPT_LINES:
        return msg("loading.limit.lines", limit=MAX_SCRIPT_LINES)
    if size > room:
        return msg("loading.limit.all-code", limit=MAX_CODE // 10**6)
    if lines > lines_left:
        return msg("loading.limit.all-lines", limit=MAX_LINES)
    return None


def size_of(texts: dict[int, str]) -> tuple[int, int]:
    """The characters and the lines of some cells, as the limits count them."""
    lines = len(texts) + sum(text.count(mark) for text in texts.values() for mark in "\n;{")
    return sum(map(len, texts.values())), lines


def holds_notebook(content: bytes) -> bool:
    """Whether a file is a notebook, whatever its name says."""
    return content[:100].lstrip(codecs.BOM_UTF8).lstrip()[:1] == b"{" and b'"cell_type"' in content


def _script(content: bytes) -> dict[int, str] | None:
    text = decode(content)
    if not is_readable(text) and len(content) > len(codecs.BOM_UTF8):
        return None
    return {0: unix_lines(text)}


def _code_cells(content: bytes) -> dict[int, str] | None:
    if (notebook := read_notebook(content)) is None:
        return None
    return {cell.number: cell.text for cell in notebook.cells if cell.kind == "code"}


def notebook_sources(path: str, texts: dict[int, str]) -> Iterator[tuple[str, Source]]:
    """Each of these cells as Python, with the module that it belongs to."""
    for number, text in texts.items():
        module, first = path, text.lstrip().partition("\n")[0]
        if written := _WRITES_FILE.match(first):
            module = path[: path.rfind("/") + 1] + written[1].removeprefix("./")
        if written or _WRAPS_PYTHON.match(first):
            text = text.replace(first, "", 1)
        elif first.startswith("%%"):
            continue
        text = _TIMED.sub(r"\1", _RUNS_FILE.sub(_as_exec, textwrap.dedent(text)))
        text = _PYLAB.sub(_AS_PYLAB, text)
        yield module, Source(cell_label(path, number), without_magics(text))


def try_parse(text: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested")


def _as_exec(run: re.Match[str]) -> str:
    file = (run[1] or run[2] or run[3]).replace("\\ ", " ")
    return f"exec(open({file!r}).read())"
