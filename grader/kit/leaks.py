"""Looks in a kit's files for the reference, a hidden check, a variant or a mutant.

It compares runs of tokens, so layout, comments and the kind of file do not matter. For long
enough solution code, neither do the names of variables.
"""

import ast
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment import Assignment, read_folder
from grader.assignment.cells import cells_of, label_of
from grader.assignment.starter import MARKER, regions
from grader.errors import UserError
from grader.intake import unpack
from grader.intake.archives import is_archive
from grader.judge.mistakes import MISTAKES_FILE, load_mistakes
from grader.kit.public import secret_data
from grader.loading.sources import read_sources, try_parse
from grader.results import Files
from grader.support.notebooks import Notebook, is_notebook, read_notebook

Runs = frozenset[tuple[str, ...]]

TOKEN = re.compile(r"\w+|[^\w\s]")
COMMENT = re.compile(r"#.*")
COMPILED = re.compile(r"\.(py[cod]|so|dll|dylib)\Z", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[\d;]*m")
RUN = 6
# Fewer tokens than these are alike by chance: as they are written, and with names left aside.
FEWEST, FEWEST_RENAMED, FEWEST_PROSE = 10, 30, 40
# The share of a secret's runs that makes a leak. A mutant keeps most of a solution's, while a
# public check may rightly be a hidden one with other numbers.
SOLUTION_SHARE, CHECK_SHARE = 0.6, 0.95
MAX_TEXT = 5_000_000


@dataclass(frozen=True)
class Secret:
    place: str
    runs: Runs
    share: float
    renamed: bool = False


def refuse_leaks(assignment: Assignment, files: Files) -> None:
    """`files` are those that come from the assignment, by their place in its folder."""
    if leaks := list(_leaks(assignment, files)):
        raise UserError(
            f"No kit was written, because students would get too much: {'; '.join(leaks[:5])}. "
            "Take it out, or have public checks compare with stored numbers."
        )


def _leaks(assignment: Assignment, files: Files) -> Iterator[str]:
    folder = assignment.folder
    reference, hidden = read_folder(assignment.reference), read_folder(folder / "hidden")
    secrets = list(_secrets(assignment, reference, hidden))
    copies = {data: f"hidden/{name}" for name, data in hidden.items() if len(data.split()) > 3}
    copies |= {data: f"hidden/{name}" for name, data in hidden.items() if b"\0" in data}
    copies |= {file.read_bytes(): str(file) for file in secret_data(assignment) if file.is_file()}
    files = dict(files)
    for name in [name for name, data in files.items() if is_archive(name, data)]:
        files |= {f"{name}/{path}": data for path, data in unpack({name: files[name]})[0].items()}
    for name, data in files.items():
        if COMPILED.search(name) or _is_bytecode(data):
            yield f"{name} is compiled code, which cannot be looked into"
        elif data in copies:
            yield f"{name} is a copy of {copies[data]}"
        elif len(data) < MAX_TEXT or is_notebook(name):
            text = _text_of(name, data, printed=True)
            # Code may have been commented out, or have comments among its lines.
            views = (COMMENT.sub("", text), re.sub(r"(?m)^[ \t]*#+|#.*", "", text), text)
            runs = {r: frozenset().union(*(_runs(v, r) for v in views)) for r in (False, True)}
            found = (s for s in secrets if len(s.runs & runs[s.renamed]) >= s.share * len(s.runs))
            if secret := next(found, None):
                yield f"{name} holds {secret.place}"
            elif MARKER.search(text):
                yield f"{name} holds a solution marker"


def _secrets(assignment: Assignment, reference: Files, hidden: Files) -> Iterator[Secret]:
    starter = "\n".join(_text_of(name, data) for name, data in assignment.starter.items())
    given = {r: _runs(starter, r) | _runs(COMMENT.sub("", starter), r) for r in (False, True)}

    def secret(
        place: str, text: str, fewest: int, share: float, renamed: bool = False, whole: bool = False
    ) -> Iterator[Secret]:
        runs = _runs(text, renamed) - (frozenset() if whole else given[renamed])
        if len(runs) > fewest - RUN:
            yield Secret(place, runs, share, renamed)

    # A marked region is secret even if the starter holds it: then that is the leak.
    for where, cell in (cells_of(reference) | cells_of(reference, "markdown")).items():
        place, lines = f"a solution region of the reference's {label_of(where)}", cell.split("\n")
        for region in regions(cell, label_of(where)):
            text = COMMENT.sub("", "\n".join(lines[region.start : region.stop - 2]))
            yield from secret(place, text, FEWEST, SOLUTION_SHARE, whole=True)
            yield from secret(place, text, FEWEST_RENAMED, CHECK_SHARE, renamed=True)
    for name, function, body in _functions(reference):
        yield from secret(f"`{function}` of the reference's {name}", body, FEWEST, CHECK_SHARE)
    for name, function, body in _functions(read_folder(assignment.folder / "variants")):
        yield from secret(f"`{function}` of variants/{name}", body, FEWEST_RENAMED, CHECK_SHARE)
    for name, function, body in _functions(hidden):
        yield from secret(f"`{function}` of hidden/{name}", body, FEWEST, CHECK_SHARE)
    for name, mistake in load_mistakes(assignment).items():
        for old, new in (change for way in mistake.ways for change in way.items()):
            place = f"the change that makes [{name}] in {MISTAKES_FILE}"
            yield from secret(place, f'"{old}" = "{new}"', FEWEST, CHECK_SHARE)
    for name, data in reference.items():
        if name.endswith((".md", ".txt", ".tex")):
            for paragraph in re.split(r"\n\s*\n", _text_of(name, data)):
                place = f"a paragraph of the reference's {name}"
                yield from secret(place, paragraph, FEWEST_PROSE, CHECK_SHARE)


def _code_of(files: Files) -> Iterator[tuple[str, str]]:
    for name, data in files.items():  # one by one, since a hand-in's limits do not hold here
        for cells in read_sources({name: data}, ())[0].values():
            yield from ((name, cell.text) for cell in cells)


def _functions(files: Files) -> Iterator[tuple[str, str, str]]:
    """The file, name and body of each, without its docstring and comments."""
    for name, code in _code_of(files):
        tree, lines = try_parse(code), code.split("\n")
        for node in ast.walk(tree) if isinstance(tree, ast.Module) else ():
            if isinstance(node, ast.FunctionDef):
                for first in node.body[bool(ast.get_docstring(node)) :][:1]:
                    body = "\n".join(lines[first.lineno - 1 : node.end_lineno])
                    yield name, node.name, COMMENT.sub("", body)


def _text_of(name: str, data: bytes, printed: bool = False) -> str:
    if notebook := is_notebook(name) and read_notebook(data):
        text = "\n".join(cell.text for cell in notebook.cells)
        return text + _printed_in(notebook) if printed else text
    return data.replace(b"\0", b"").decode(errors="ignore")  # code inside binary files too


def _printed_in(notebook: Notebook) -> str:
    """A notebook's saved outputs, where `??`, `inspect` or a traceback may have shown code."""
    outputs = [cell.fields.get("outputs") for cell in notebook.cells]
    return COLOUR.sub("", "".join(_strings(outputs)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if not key.startswith("image/")]
    if isinstance(value, str):
        yield f"\n{value}"
    for inner in value if isinstance(value, list) else ():
        yield from _strings(inner)


def _is_bytecode(data: bytes) -> bool:
    """By the header of a .pyc, under any name."""
    return re.match(rb"(?s)..\r\n[\0-\3]\0\0\0.{8}[c\xe3]", data) is not None


def _runs(text: str, renamed: bool) -> Runs:
    tokens = TOKEN.findall(text)
    if renamed:
        tokens = [
            "_"
            if before != "." and token.isidentifier() and not keyword.iskeyword(token)
            else token
            for before, token in zip(["", *tokens], tokens, strict=False)
        ]
    return frozenset(zip(*(tokens[start:] for start in range(RUN)), strict=False))
