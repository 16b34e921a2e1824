"""The starter in the form that the author did not write: a notebook, or a script."""

import ast
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

import nbformat

from grader.assignment import Assignment
from grader.intake.kit_files import CHECK_CELL, seal_of, sealed
from grader.kit.sources import imports_in, parse
from grader.loading.sources import read_sources
from grader.messages import Wording
from grader.results import Files
from grader.support.text import decode


def starter_files(assignment: Assignment, say: Wording) -> Files:
    """Both forms. The one made here is sealed, so that it is set aside while it is untouched."""
    files = {**assignment.starter, **assignment.translations[say.language]}
    name = assignment.settings.name
    scripts = {path: decode(data) for path, data in files.items() if path.endswith(".py")}
    notebooks = [path for path in files if path.endswith(".ipynb")]
    for path in notebooks:
        notebook = nbformat.reads(decode(files[path]), 4)  # type: ignore[no-untyped-call]
        if not scripts:
            script = path.removesuffix(".ipynb") + ".py"
            files[script] = sealed(script, _as_script(path, files[path], notebook.cells))
        if not any("check.notebook(" in cell.source for cell in notebook.cells):
            notebook.cells.append(_cell("code", CHECK_CELL, "self-check", notebook.nbformat_minor))
            files[path] = _saved(notebook)
    if scripts and not notebooks:
        intro = f"# {say(assignment.settings.title)}\n\n{say('kit.notebook.start')}"
        cells = [("markdown", intro), *_cells_of(scripts), ("code", CHECK_CELL)]
        notebook = nbformat.v4.new_notebook(  # type: ignore[no-untyped-call]
            cells=[_cell(kind, text, f"cell-{n}") for n, (kind, text) in enumerate(cells)]
        )
        notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        notebook.metadata.seal = seal_of(text for _, text in cells)
        files[f"{name}.ipynb"] = _saved(notebook)
    return files


def imported_by(files: Files) -> set[str]:
    """What the starter's or the reference's scripts and notebooks import from elsewhere."""
    cells, _ = read_sources(files, ())
    own = {part.removesuffix(".py") for path in cells for part in path.split("/")}
    trees = (parse(cell.text, cell.file) for each in cells.values() for cell in each)
    names = {name for tree in trees for name in imports_in(tree, ["check"])}
    return {name for name in names if name.partition(".")[0] not in {*own, "check"}}


def _cell(kind: str, text: str, name: str, minor_version: int = 5) -> Any:
    cell = getattr(nbformat.v4, f"new_{kind}_cell")(text, id=name)
    if minor_version < 5:
        del cell["id"]
    return cell


def _saved(notebook: Any) -> bytes:
    text: str = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    return f"{text}\n".encode()


def _as_script(path: str, content: bytes, cells: list[Any]) -> str:
    """In the percent format, which editors show as cells."""
    code = {cell.file: cell.text for cell in read_sources({path: content}, ())[0].get(path, ())}
    pieces = []
    for number, cell in enumerate(cells, 1):
        if cell.cell_type == "markdown":
            comments = (f"# {line}".rstrip() for line in cell.source.splitlines())
            pieces.append("\n".join(["# %% [markdown]", *comments]))
        elif (text := code.get(f"{path} (cell {number})")) and "check.notebook(" not in text:
            pieces.append(f"# %%\n{text.strip()}")
    return "\n\n".join(pieces) + "\n"


def _cells_of(scripts: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each script after those that it imports, with a cell for each class and function."""
    trees = {path: parse(text, f"starter/{path}") for path, text in scripts.items()}
    paths = {path.removesuffix(".py").rpartition("/")[2]: path for path in scripts}

    def siblings(node: ast.AST) -> list[str]:
        return [paths[p] for name in imports_in(node, []) for p in name.split(".") if p in paths]

    try:
        order = list(TopologicalSorter({p: siblings(trees[p]) for p in trees}).static_order())
    except CycleError:
        order = list(scripts)
    imported: set[str] = set()
    for path in order:
        lines, body = re.split(r"\r\n?|\n", scripts[path]), trees[path].body
        if about := ast.get_docstring(trees[path]):
            yield "markdown", about
        start, loose = (body[0].end_lineno or 0) if about else 0, ""
        for node in body[bool(about) :]:
            text, start = "\n".join(lines[start : node.end_lineno]), node.end_lineno or 0
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                yield from (("code", each.strip("\n")) for each in (loose, text) if each.strip())
                loose = ""
            elif not isinstance(node, ast.Import | ast.ImportFrom):
                loose += f"{text}\n"
            elif siblings(node):
                # Here the other file's names are at hand already, but with no prefix or alias.
                for alias in node.names:
                    if isinstance(node, ast.Import):
                        prefix = rf"(?<![\w.]){re.escape(alias.asname or alias.name)}\.(?=\w)"
                        lines = [re.sub(prefix, "", line) for line in lines]
                    elif alias.asname:
                        loose += f"{alias.asname} = {alias.name}\n"
            elif text.strip() not in imported:
                imported.add(text.strip())
                loose += f"{text}\n"
        if rest := (loose + "\n".join(lines[start:])).strip("\n"):
            yield "code", rest
