"""Checks that a translated starter differs in its words alone, so that both are graded alike."""

import ast
from collections.abc import Iterator

from grader.assignment import Assignment
from grader.loading.outline import called_name
from grader.loading.sources import read_sources, try_parse


def mistranslations(assignment: Assignment) -> Iterator[str]:
    for language, files in assignment.translations.items():
        for name, content in files.items():
            place = f"starter.{language}/{name}"
            if name not in assignment.starter:
                yield f"{place} translates no file of starter/: rename it or delete it."
            elif _code_of(name, content) != _code_of(name, assignment.starter[name]):
                yield (
                    f"{place} has other code than starter/{name}. Translate only the comments, "
                    "the docstrings, and the text that is printed or raised."
                )


def _code_of(name: str, content: bytes) -> list[str]:
    cells = read_sources({name: content}, ())[0].get(name, ())
    trees = ((try_parse(cell.text), cell.text) for cell in cells)
    return [
        ast.dump(_Wordless().visit(tree)) if isinstance(tree, ast.Module) else text
        for tree, text in trees
    ]


class _Wordless(ast.NodeTransformer):
    """Takes out what is only there for a person to read."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        if isinstance(node.value, ast.Constant):
            return None
        is_print = isinstance(node.value, ast.Call) and called_name(node.value) == "print"
        return ast.Pass() if is_print else node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Assert(node.test)
