"""What an assignment's starter leaves for the student to write."""

import ast
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from grader.loading.outline import Module, called_name, outline, statements_in
from grader.loading.progress import Essence, essence, own_methods, progress
from grader.loading.sources import read_sources

_LEFT_TO_DO = essence(ast.parse("raise NotImplementedError").body[0])


class Starter(NamedTuple):
    to_write: Mapping[str, Sequence[str]] = {}
    """For each of the assignment's classes, its blank methods."""
    unfinished: Sequence[Essence] = ()
    """The functions that end in `NotImplementedError`, after statements that the starter gives."""


@lru_cache(maxsize=4)
def read_starter(files: tuple[tuple[str, bytes], ...], names: tuple[str, ...]) -> Starter:
    cells, _ = read_sources(dict(files), names)
    modules = [outline(path, each) for path, each in cells.items()]
    tops = (top for module in modules for top in module.nodes)
    nodes = [node for top in tops for node in statements_in(top, deep=True)]
    unfinished = [essence(node) for node in nodes if _is_unfinished(node)]
    # Another edition of the starter may have left the end of a function to write.
    given = (essence(node) for node in nodes if isinstance(node, ast.FunctionDef))
    unfinished += [[*body[:end], *_LEFT_TO_DO] for body in given for end in range(1, len(body))]
    return Starter({name: _blank_methods(modules, name, unfinished) for name in names}, unfinished)


def _is_unfinished(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef(body=[*_, ast.Raise(ast.expr() as error)]):
            return called_name(error) == "NotImplementedError"
    return False


def _blank_methods(modules: Sequence[Module], name: str, given: Sequence[Essence]) -> list[str]:
    for module in modules:
        for _, node in module.definitions.get(name, ()):
            if isinstance(node, ast.ClassDef):
                methods = own_methods(node).items()
                return [method for method, body in methods if not progress(body, given=given)]
    return []
