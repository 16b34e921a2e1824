"""Reads what one of the author's Python files imports and names."""

import ast
import sys
from collections.abc import Iterable, Iterator

from grader.errors import UserError


def parse(source: bytes | str, name: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{name}, line {error.lineno}: {error.msg}. Correct it there.") from None


def imports_in(tree: ast.AST, home: list[str]) -> Iterator[str]:
    """Absolute dotted names. `from a import b` gives `a.b`, which may or may not be a module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = home[: len(home) - node.level + 1] if node.level else []
            base = [*base, node.module] if node.module else base
            yield from (".".join([*base, alias.name]) for alias in node.names)


def strings_in(tree: ast.AST) -> Iterator[str]:
    """Docstrings left aside."""
    nodes = list(ast.walk(tree))
    prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in prose:
            yield node.value


def libraries(names: Iterable[str]) -> set[str]:
    """The top-level modules among them that are neither Python's nor ours."""
    tops = {name.partition(".")[0] for name in names}
    return tops - sys.stdlib_module_names - {"grader", "assignment"}
