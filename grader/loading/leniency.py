"""Tells the student what to mend in a file that we read and Python refuses. It costs no point."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator

from grader.loading.damage import PASTED
from grader.loading.outline import Module
from grader.loading.sources import Source, holds_notebook, try_parse
from grader.results import Files, Message, msg
from grader.support.notebooks import is_notebook

_TAB_INDENT = re.compile(r" *\t\s*[^\s#]")
_SPACE_INDENT = re.compile(r" +[^\s#]")


def leniency_notes(files: Files, modules: Iterable[Module]) -> Iterator[Message]:
    """For each script or cell, the first place at which Python would stop."""
    for module in modules:
        is_script = module.path.lower().endswith((".py", ".pyw"))
        if is_script and (line := _undecodable_line(files.get(module.path, b""))):
            yield msg("loading.mend.encoding", file=module.path, line=line)
        if is_script or is_notebook(module.path):
            for cell, (_, text, damage) in zip(module.cells, module.parsed, strict=True):
                if text != cell.text and (note := _refusal(cell, {each.line for each in damage})):
                    yield note


def _undecodable_line(content: bytes) -> int | None:
    """The first line that is neither in UTF-8 nor in the encoding that the file declares."""
    if content.isascii() or holds_notebook(content):
        return None
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    except SyntaxError:
        encoding = "utf-8"
    try:
        content.decode(encoding)
    except UnicodeDecodeError as error:
        return len(content[: error.start + 1].splitlines())
    except (LookupError, UnicodeError):  # it declares a codec that is not for text
        return 1
    return None


def _refusal(cell: Source, damaged: set[int]) -> Message | None:
    """Python's own complaint. One about a `damaged` line is already told, as a syntax error."""
    error, lines = try_parse(cell.text), cell.text.split("\n")
    if not isinstance(error, SyntaxError) or not error.lineno or error.lineno in damaged:
        return None
    line = min(error.lineno, len(lines))
    if any(f"U+{code:04X}" in error.msg for code in PASTED):
        return msg("loading.mend.invisible", file=cell.file, line=line)
    if isinstance(error, IndentationError) and (odd := _oddly_indented(lines, line)):
        return msg("loading.mend.tabs", file=cell.file, line=odd)
    if damaged:
        return None
    return msg("loading.mend.other", file=cell.file, line=line, reason=error.msg)


def _oddly_indented(lines: list[str], near: int) -> int | None:
    """The nearest line that has the rarer of tabs and spaces. Python may blame the next one."""
    tabs, spaces = (
        [number for number, line in enumerate(lines, 1) if indent.match(line)]
        for indent in (_TAB_INDENT, _SPACE_INDENT)
    )
    rarer = min(tabs, spaces or tabs, key=len)
    return min(rarer, key=lambda number: abs(number - near), default=None)
