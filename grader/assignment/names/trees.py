"""Parses the author's Python, and changes pieces of its text in place."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.Lambda
MAGIC = re.compile(r"(?m)^([ \t]*)[%!]+[a-z].*")


class Edit(NamedTuple):
    start: int
    end: int
    new: str


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with the edits that lie inside it."""
    end = len(text) if end is None else end
    pieces = []
    for edit in sorted(edits):
        if start <= edit.start and edit.end <= end:
            pieces += [text[start : edit.start], edit.new]
            start = edit.end
    return "".join([*pieces, text[start:end]])


@lru_cache(maxsize=64)
def parsed(text: str) -> ast.Module | None:
    """A script or a cell without its magics. None if it is no Python. Do not change the tree."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(MAGIC.sub(r"\1pass", text))
    except (SyntaxError, ValueError):
        return None


class Offsets:
    """Turns a tree's lines and columns, which count bytes, into places in the text."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def at(self, line: int, column: int) -> int:
        before = self.lines[line - 1].encode()[:column].decode(errors="ignore")
        return self.starts[line - 1] + len(before)

    def span(self, node: Any) -> tuple[int, int]:
        return self.at(node.lineno, node.col_offset), self.at(node.end_lineno, node.end_col_offset)


def walk(
    node: ast.AST, around: tuple[ast.AST, ...] = ()
) -> Iterator[tuple[ast.AST, tuple[ast.AST, ...]]]:
    """Each node, with the classes and functions that it is inside, outermost first."""
    yield node, around
    inside = (*around, node) if isinstance(node, Scope | ast.ClassDef) else around
    for child in ast.iter_child_nodes(node):
        yield from walk(child, inside)


def parameters(function: Scope) -> list[ast.arg]:
    given = function.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs]


def names_used(node: ast.AST) -> set[str]:
    """Its variables and parameters."""
    found = ast.walk(node)
    return {getattr(n, "id", None) or n.arg for n in found if isinstance(n, ast.Name | ast.arg)}  # type: ignore[union-attr]


@lru_cache(maxsize=256)
def locals_of(function: Scope) -> set[str]:
    """What a function takes or assigns. What it imports or defines is named elsewhere too."""
    own = [node for node, around in walk(function) if around and around[-1] is function]
    stored = {n.id for n in own if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    outer = {name for n in own if isinstance(n, ast.Global | ast.Nonlocal) for name in n.names}
    return (stored | {n.arg for n in own if isinstance(n, ast.arg)}) - outer
