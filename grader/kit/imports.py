"""Follows imports by parsing, so that a kit holds what its entry points reach and no more."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UserError


@dataclass
class Reach:
    files: dict[Path, Path | None] = field(default_factory=dict)
    """Each file, and the one that led to it."""
    strings: set[str] = field(default_factory=set)
    """The string constants in them."""
    outside: set[str] = field(default_factory=set)
    """The dotted names that they import from elsewhere."""


def reach(
    starts: Iterable[Path],
    package: str,
    folder: Path,
    skips: Callable[[str], bool] = lambda _: False,
) -> Reach:
    """All that `starts` import of the package in `folder`, late imports included.

    A module that is named in a string counts too: that is how a child process is started.
    """
    found = Reach(dict.fromkeys(starts))
    pending = list(found.files)
    while pending:
        file = pending.pop()
        tree = parse(file.read_bytes(), str(file))
        home = [package, *file.relative_to(folder).parts[:-1]]
        strings = set(strings_in(tree))
        found.strings |= strings
        named = {word for text in strings for word in text.split() if f"{package}." in word}
        names = {name for name in imports_in(tree, home) if not skips(name)}
        found.outside |= {name for name in names if name.partition(".")[0] != package}
        for name in sorted({*names, *named, ".".join(home)}):
            for module in () if skips(name) else files_of(name, package, folder):
                if module not in found.files:
                    found.files[module] = file
                    pending.append(module)
    return found


def files_of(name: str, package: str, folder: Path) -> Iterator[Path]:
    """The files that importing this dotted name runs."""
    top, *parts = name.split(".")
    for depth in range(len(parts) + 1) if top == package else ():
        if all(part.isidentifier() for part in parts[:depth]):
            path = folder.joinpath(*parts[:depth])
            options = [path / "__init__.py", *[path.with_suffix(".py")] * bool(depth)]
            yield from filter(Path.is_file, options)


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
