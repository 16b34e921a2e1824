"""Makes the starter from the reference, by emptying the regions marked as the solution."""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.assignment.cells import cells_of, label_of, with_cells
from grader.errors import UserError
from grader.results import Files

# Any spelling counts: a marker that went unseen would hand the solution out.
MARKER = re.compile(r"(?:#+|<!--)\s*<\s*(/?)\s*solutions?\s*>(?:\s*-->)?", re.IGNORECASE)
TO_DO = "# TODO: your code here / votre code ici"
TO_ANSWER = "*Your answer here / votre réponse ici*"

Function = ast.FunctionDef | ast.AsyncFunctionDef


def in_english(content: bytes) -> bytes:
    """A starter's file without the French half of the marks that stand for its emptied regions."""
    for mark in (TO_DO, TO_ANSWER):
        french = mark[mark.index(" / ") :].removesuffix("*")
        content = content.replace(french.encode(), b"")
    return content


def emptied_files(files: Files, names: Collection[str], folder: Path) -> Files:
    """Those of the reference's files that have a marked region, emptied. They lie in `folder`."""
    code, prose = cells_of(files), cells_of(files, "markdown")
    marked = {
        place: found
        for place, text in (code | prose).items()
        if (found := regions(text, str(folder / label_of(place))))
    }
    outside = "\n".join(
        line
        for place, text in code.items()
        for number, line in enumerate(text.split("\n"), 1)
        if not any(number in region for region in marked.get(place, ()))
    )
    wanted = {*names, *re.findall(r"\w+", re.sub("#.*", "", outside))}

    emptied = {}
    for place, found in marked.items():
        text = (code | prose)[place]
        tree = parse(text, str(folder / label_of(place))) if place in code else None
        lines = text.split("\n")
        for region in reversed(found):
            indent = lines[region.start - 1].removesuffix(lines[region.start - 1].lstrip())
            gap = list(_gap(tree, region, wanted, bool(indent))) if tree else [TO_ANSWER]
            lines[region.start - 1 : region.stop - 1] = [indent + line for line in gap]
        emptied[place] = "\n".join(lines)
    return with_cells({name: files[name] for name, _ in emptied}, emptied)


def regions(text: str, where: str) -> list[range]:
    """The numbers of the lines of each marked region, its markers included."""
    found, start = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        if not (marker := MARKER.search(line)):
            continue
        place = f"{where}, line {number}"
        if marker[0] != line.strip():
            raise UserError(f"{place}: put the solution marker on a line of its own.")
        if not marker[1]:
            if start:
                raise UserError(f"{place}: close the <solution> of line {start} before this one.")
            start = number
        elif start:
            found.append(range(start, number + 1))
            start = 0
        else:
            raise UserError(f"{place}: this </solution> closes nothing. Add its <solution> above.")
    if start:
        raise UserError(f"{where}, line {start}: this <solution> never ends. Add a </solution>.")
    return found


def parse(text: str, where: str) -> ast.Module:
    """A script's or a cell's syntax tree, without its magics."""
    try:
        return ast.parse(re.sub(r"(?m)^([ \t]*)[%!]+[a-z].*", r"\1pass", text))
    except SyntaxError as error:
        raise UserError(f"{where}, line {error.lineno}: {error.msg}. Correct it.") from None


def _gap(tree: ast.Module, region: range, wanted: Collection[str], nested: bool) -> Iterator[str]:
    """What is left of a region: an error in a function, and elsewhere a blank for each name that
    is graded or that other code uses."""
    functions = (node for node in ast.walk(tree) if isinstance(node, Function))
    if any(node.lineno < region.start <= (node.end_lineno or 0) for node in functions):
        yield f"raise NotImplementedError  {TO_DO}"
        return
    blanks = {name: blank for name, blank in _blanks(tree, region) if name in wanted}
    for blank in blanks.values() or [f"pass  {TO_DO}" if nested else TO_DO]:
        yield from blank.split("\n")


def _blanks(node: ast.AST, region: range) -> Iterator[tuple[str, str]]:
    for inner in ast.iter_child_nodes(node):
        inside = getattr(inner, "lineno", 0) in region
        if inside and isinstance(inner, Function):
            header = f"def {inner.name}({ast.unparse(inner.args)}):"
            yield inner.name, f"{header}\n    raise NotImplementedError  {TO_DO}"
        elif inside and isinstance(inner, ast.ClassDef):
            yield inner.name, f"class {inner.name}:\n    pass  {TO_DO}"
        elif inside and isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            yield inner.id, f"{inner.id} = None  {TO_DO}"
        elif not isinstance(inner, Function | ast.comprehension):
            yield from _blanks(inner, region)
