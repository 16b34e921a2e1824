"""Decides whether a hand-in's files are worth running from top to bottom, and with what left out.

The sandbox first runs only the statements that graded code seems to need. That is a guess, and a
student must not pay for a wrong one.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence

from grader.loading.outline import (
    ENROLS,
    Function,
    Import,
    Module,
    called_name,
    spec_of,
    statements_in,
)
from grader.sandbox.guest.loading_paths import Paths

_PLAIN_DECORATORS = frozenset(
    {"abstractmethod", "classmethod", "dataclass", "property", "setter", "staticmethod"}
)


def may_skip(modules: Mapping[str, Module], graded_files: Sequence[str]) -> bool:
    """Whether these files, or any that they import, have a statement whose effect may be missed."""
    paths, reached = Paths(modules), list(graded_files)
    for path in reached:  # it grows
        imported = (paths.locate(path, spec) for spec in _specs(modules[path]))
        reached += sorted({each for each in imported if each is not None} - {*reached})
    texts = (cell.text for path in reached for cell in modules[path].cells)
    if any(word in text for text in texts for word in ENROLS):
        return True
    return any(_acts(node, modules[path]) for path in reached for node in modules[path].nodes)


def left_out_in_order(modules: Mapping[str, Module]) -> dict[str, list[int]]:
    """For each file, the places of the statements that a run from top to bottom passes over.

    They are the blank copies that were set aside, and imports of libraries, which can wait.
    """
    paths = Paths(modules)

    def is_left_out(module: Module, index: int) -> bool:
        statement, node = module.statements[index], module.nodes[index]
        names = (*statement.binds, *statement.changes)
        if isinstance(node, Function | ast.ClassDef):
            return node.name not in names
        return (
            isinstance(node, Import)
            and all(len(module.writers[name]) == 1 for name in names)
            and not any(paths.locate(module.path, spec) for spec in _specs_of(node))
        )

    return {
        path: [index for index in range(len(module.nodes)) if is_left_out(module, index)]
        for path, module in modules.items()
    }


def imports_of(module: Module, index: int, *, deep: bool = False) -> list[str]:
    """The modules that a top-level statement imports; in functions and classes too when `deep`."""
    may_import = "import" in module.statements[index].text
    inside = statements_in(module.nodes[index], deep=deep) if may_import else ()
    return [spec for node in inside if isinstance(node, Import) for spec in _specs_of(node)]


def _specs(module: Module) -> Iterator[str]:
    yield from module.stars
    for index in range(len(module.nodes)):
        yield from imports_of(module, index, deep=True)


def _specs_of(node: Import) -> list[str]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.Import):
        return names
    return [spec_of(node), *(f"{spec_of(node)}.{name}" for name in names)]


def _acts(node: ast.stmt, module: Module | None) -> bool:
    """Whether a statement may do more than give a value to a name that nothing else sets.

    `module` is None for a statement in a class.
    """
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant()):
            return False
        case ast.FunctionDef() | ast.ClassDef():
            if not {*map(called_name, node.decorator_list)} <= _PLAIN_DECORATORS:
                return True
            if module and len(module.writers.get(node.name, ())) > 1:
                return True
            if isinstance(node, ast.ClassDef):
                return any(_acts(member, None) for member in node.body)
            return _calls(node.args)
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return _calls(node) or bool(module and len(module.writers.get(name, ())) > 1)
    return True


def _calls(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))
