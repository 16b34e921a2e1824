"""Turns an edit into what a page shows: the student's own lines, with the place marked."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from grader.repair.code import ParsedCode, Routine, own_lines, own_parts, variable_of
from grader.repair.edits import CodeEdit, Splice, after, before, shared_ends, spliced
from grader.repair.expressions import values_in
from grader.results import Blank, CodeLine, Slip

AROUND = 2
"""Lines shown before and after the slip."""
MOST_LINES, LONGEST_LINE, MOST_VALUES = 14, 200, 5
_CELL = re.compile(r"(.*) \(cell (\d+)\)")

Span = tuple[int, int]


def slip_of(code: ParsedCode, edits: Sequence[CodeEdit], index: int) -> Slip:
    """One of the edits of `code`, with nothing said yet of its effect."""
    edit, script = edits[index], code.scripts[edits[index].file]
    text = script.text
    earlier = [each for each in edits[:index] if each.file == edit.file]
    for each in earlier:
        text = spliced(text, each.splices)
    splices = [_narrowed(text, splice) for splice in edit.splices]
    marks = list(edit.marks) or [_widened(text, start, end) for start, end, _ in splices]
    for each in reversed(earlier):
        marks = [(before(each, start), before(each, end)) for start, end in marks]
    written = [(at := after(splices, s.start), at + len(s.text)) for s in splices]
    mended = spliced(text, splices)
    written = [_widened(mended, *span) for span in written]
    file, cell = _file_and_cell(edit.file)
    return Slip(
        file=file,
        cell=cell,
        line=script.line_of(marks[0][0]),
        kind=edit.kind,
        change=edit.change,
        lines=_excerpt(script.text, marks),
        mended=_excerpt(mended, written),
        without={},
        missing=edit.change == "new",
        function=_name_of(code.routine_at(edit.file, marks[0][0])),
    )


def blank_of(routine: Routine, gap: ast.stmt) -> Blank:
    script, (file, cell) = routine.script, _file_and_cell(routine.script.file)
    start, end = script.span(gap)
    lines = _excerpt(script.text, [(start, min(end, script.line_end(gap.lineno)))])
    return Blank(file, gap.lineno, lines, cell, _name_of(routine))


def _file_and_cell(label: str) -> tuple[str, int]:
    in_cell = _CELL.fullmatch(label)
    return (in_cell[1], int(in_cell[2])) if in_cell else (label, 0)


def _name_of(routine: Routine | None) -> str:
    if routine is None:
        return ""
    return (
        f"{routine.owner.name}.{routine.name}" if routine.owner and routine.name else routine.name
    )


def _narrowed(text: str, splice: Splice) -> Splice:
    """Without what the old and the new text have in common at their ends."""
    old, new = text[splice.start : splice.end], splice.text
    head, tail = shared_ends(old, new)
    if head + tail == len(old) and not old.isidentifier():
        return splice  # something is missing around it, and where would give the edit away
    return Splice(splice.start + head, splice.end - tail, new[head : len(new) - tail])


def _widened(text: str, start: int, end: int) -> Span:
    """Whole words, and at least one character."""
    while start and re.fullmatch(r"\w\w", text[start - 1 : start + 1]):
        start -= 1
    if start == end and start and re.fullmatch(r"\S\s?|\w\W", text[start - 1 : start + 1]):
        start -= 1  # what goes at the end of a word is shown on that word
    end = max(end, start + 1)
    while re.fullmatch(r"\w\w", text[end - 1 : end + 1]):
        end += 1
    while start and re.fullmatch(r"\w\w", text[start - 1 : start + 1]):
        start -= 1
    return start, end


def _excerpt(text: str, marks: Sequence[Span]) -> tuple[CodeLine, ...]:
    lines, marked, at = text.split("\n"), dict[int, Span](), 0
    for number, line in enumerate(lines, 1):
        inside = [(s - at, e - at) for s, e in marks if s < at + len(line) and e > at]
        if inside and line.strip():
            margin = len(line) - len(line.lstrip())
            first, last = min(span[0] for span in inside), max(span[1] for span in inside)
            marked[number] = (
                max(first, margin),
                min(last, len(line)) if last > margin else len(line),
            )
        at += len(line) + 1
    centres = marked or [text.count("\n", 0, marks[0][0]) + 1]
    near = {n + step for n in centres for step in range(-AROUND, AROUND + 1)}
    numbers = [n for n in sorted(near) if 0 < n <= len(lines)][:MOST_LINES]
    while numbers[1:] and not lines[numbers[-1] - 1].strip():
        numbers.pop()
    while numbers[1:] and not lines[numbers[0] - 1].strip():
        numbers.pop(0)
    return tuple(CodeLine(n, lines[n - 1][:LONGEST_LINE], marked.get(n)) for n in numbers)


class Watched(NamedTuple):
    """A statement whose values are to be shown."""

    first: int
    last: int
    read: list[str]
    stored: list[str]


def statement_on(code: ParsedCode, file: str, line: int) -> Watched | None:
    for routine in code.routines_on({(file, line)}):
        for statement in routine.statements if isinstance(routine.node, ast.FunctionDef) else ():
            if line in (lines := own_lines(statement)):
                read = [name for node, _ in values_in(statement) if (name := variable_of(node))]
                parts = own_parts(statement)
                stored = [
                    variable_of(p) for p in parts if isinstance(getattr(p, "ctx", 0), ast.Store)
                ]
                read += stored * isinstance(statement, ast.AugAssign)
                stored += ["return"] * isinstance(statement, ast.Return)
                read = list(dict.fromkeys(read))[: MOST_VALUES - 1]
                return Watched(lines[0], lines[-1], read, [name for name in stored if name][:1])
    return None
