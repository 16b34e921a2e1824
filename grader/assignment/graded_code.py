"""Works out `[code]` where it lists no `names`: they are what the checks use of the reference."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.cells import cells_of
from grader.assignment.folders import names_in, read_folder
from grader.assignment.starter import Function, parse
from grader.errors import UserError
from grader.settings.code import Code

NOT_CHECKS = ("starter/", "variants/", "demo/")
QUOTED = re.compile(r"""["'](\w+)["']""")
MEMBER = re.compile(r"""[."']\s*(\w+)""")


def with_names(
    code: Code, folder: Path, reference: Path, renamed: Mapping[str, str] | None = None
) -> Code:
    """The names come in the reference's order, and so do each class's methods.

    With `[names]` as `renamed`, a check and the reference may each spell a name either way.
    """
    pairs = [{key.rpartition(".")[2], new} for key, new in (renamed or {}).items()]

    def either_way(names: set[str]) -> set[str]:
        return names.union(*(pair for pair in pairs if pair & names))

    files = (folder / name for name in names_in(folder) if not name.startswith(NOT_CHECKS))
    scripts = (file for file in files if file.suffix == ".py" and reference not in file.parents)
    texts = [file.read_text("utf-8-sig", errors="replace") for file in scripts]
    checks, student = "\n".join(texts), rf"\b(?:{'|'.join(sorted(_names_of_student(texts)))})\b"
    asked = set(re.findall(rf"{student}\s*\.\s*(\w+)", checks))
    if re.search(rf"getattr\(\s*{student}|{student}\s*\[|__namespace__", checks):
        asked |= set(QUOTED.findall(checks))
    asked = either_way(asked)
    found = {name: node for name, node in _definitions(reference) if name in asked}
    used = either_way(set(MEMBER.findall(checks)))
    methods = {
        name: tuple(m.name for m in node.body if isinstance(m, Function) and m.name in used)
        for name, node in found.items()
        if isinstance(node, ast.ClassDef)
    }
    return replace(code, names=tuple(found), methods=methods | code.methods)


def _names_of_student(texts: list[str]) -> set[str]:
    """`student`, and what the variables and the helpers that are given it call it."""
    nodes: list[ast.AST] = []
    for text in texts:
        with suppress(SyntaxError, ValueError):
            nodes += ast.walk(ast.parse(text))
    helpers = {n.name: [a.arg for a in n.args.args] for n in nodes if isinstance(n, Function)}
    given: list[tuple[str | None, ast.expr]] = []
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value):
                given.append((name, value))
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in helpers:
                own = [each for each in helpers[name] if each != "self"]
                given += zip(own, node.args, strict=False)
                given += [(keyword.arg, keyword.value) for keyword in node.keywords]
    names = ["student"]
    for name in names:  # it grows
        names += {n for n, value in given if n and getattr(value, "id", "") == name} - {*names}
    return set(names)


def _definitions(reference: Path) -> Iterator[tuple[str, ast.AST]]:
    for place, text in cells_of(read_folder(reference)).items():
        with suppress(UserError):  # which is told with the assignment's other errors
            yield from _defined_in(parse(text, place[0]))


def _defined_in(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, Function | ast.ClassDef):
            yield inner.name, inner
        elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            yield inner.id, inner
        else:
            yield from _defined_in(inner)
