"""Lists the names of an assignment that a course may change."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from grader.assignment.names.name_table import CONSTRUCTOR
from grader.assignment.names.trees import Function, locals_of, names_used, parameters


@dataclass
class Outline:
    """What the starter defines and what is graded. The reference adds members and arguments."""

    files: list[str]
    classes: dict[str, list[str]] = field(default_factory=dict)
    """With their methods and attributes."""
    functions: list[str] = field(default_factory=list)
    """Variables too."""
    arguments: dict[str, list[str]] = field(default_factory=dict)
    """Of each function and `Class.method`."""
    needed_by: dict[str, set[str]] = field(default_factory=dict)
    """The outer names that each of those reads."""
    imported: set[str] = field(default_factory=set)
    """The modules that the code imports, and the names that it gives to what it takes from them."""


def outline_of(
    files: Iterable[str],
    starter: Iterable[ast.Module],
    reference: Iterable[ast.Module],
    graded: Collection[str],
) -> Outline:
    outline = Outline(sorted(files))
    given = [statement for tree in starter for statement in tree.body]
    solved = [statement for tree in reference for statement in tree.body]
    wanted = {*graded, *(name for statement in given for name in _defined(statement))}
    for statement in (*given, *solved):
        for name in _defined(statement):
            if name in wanted and not name.startswith("__"):
                _add(outline, name, statement)
    for node in (node for statement in (*given, *solved) for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom):
            outline.imported.add((node.module or "").partition(".")[0])
    for node in (node for statement in given for node in ast.walk(statement)):
        if isinstance(node, ast.alias):
            outline.imported |= {node.name.partition(".")[0], node.asname or ""}
    return outline


def _defined(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.ClassDef(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            yield name
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            yield name


def _add(outline: Outline, name: str, definition: ast.stmt) -> None:
    if not isinstance(definition, ast.ClassDef):
        _extend(outline.functions, [name])
        if isinstance(definition, Function):
            _add_arguments(outline, name, definition)
        return
    members = (each for each in members_of(definition) if not each.startswith("__"))
    _extend(outline.classes.setdefault(name, []), members)
    # A dataclass's fields are its constructor's arguments.
    fields = [
        n for each in definition.body if isinstance(each, ast.AnnAssign) for n in _defined(each)
    ]
    if fields and CONSTRUCTOR not in members_of(definition):
        _extend(outline.arguments.setdefault(f"{name}.{CONSTRUCTOR}", []), fields)
        outline.needed_by.setdefault(f"{name}.{CONSTRUCTOR}", set())
    for method in (each for each in definition.body if isinstance(each, Function)):
        _add_arguments(outline, f"{name}.{method.name}", method)


def members_of(definition: ast.ClassDef) -> Iterator[str]:
    """The methods and attributes that a class defines."""
    yield from (member for statement in definition.body for member in _defined(statement))
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(ast.Name("self"), attribute, ast.Store()):
                yield attribute


def _add_arguments(outline: Outline, owner: str, function: Function) -> None:
    names = (each.arg for each in parameters(function) if each.arg not in ("self", "cls"))
    _extend(outline.arguments.setdefault(owner, []), names)
    read = {name for statement in function.body for name in names_used(statement)}
    outline.needed_by.setdefault(owner, set()).update(read - locals_of(function))


def _extend(known: list[str], names: Iterable[str]) -> None:
    known += [name for name in dict.fromkeys(names) if name not in known]
