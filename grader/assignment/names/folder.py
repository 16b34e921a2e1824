"""Writes an assignment's files and settings again, with a course's names."""

import ast
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from grader.assignment.cells import Place, cells_of, with_cells
from grader.assignment.layers import REFERENCE
from grader.assignment.names.checking import renamed_checks, through_course_names
from grader.assignment.names.code import Renamer, Unclear
from grader.assignment.names.name_table import TABLE_FILE, NameTable
from grader.assignment.names.outline import Outline, outline_of
from grader.assignment.names.trees import parsed
from grader.assignment.names.ways import Ways
from grader.assignment.names.words import in_words
from grader.errors import UserError
from grader.results import Files
from grader.settings import Settings, Text
from grader.settings.reading import read_tables

STARTER, VARIANTS, GUEST = "starter", "variants", "guest"
MISTAKES_FILE, DEMO_FILE = "mistakes.toml", "demo/class.toml"
RENAMED_REFERENCE = "renamed-reference"
"""The model hand-in. reference/ stays for the checks that import it, which speak our names."""
WORDING = ("title", "explanation", "experiment")
"""Of a mistake."""


def outline_in(files: Files, graded: Collection[str]) -> Outline:
    def trees(folder: str) -> list[ast.Module]:
        return [tree for text in cells_of(_in(files, folder)).values() if (tree := parsed(text))]

    given = STARTER if _in(files, STARTER) else REFERENCE
    return outline_of(_in(files, given), trees(given), trees(REFERENCE), graded)


def renamed_settings(settings: Settings, table: NameTable) -> Settings:
    code, name = settings.code, table.global_name
    methods = {
        name(owner): tuple(table.members.get(owner, {}).get(method, method) for method in each)
        for owner, each in code.methods.items()
    }
    supplied = {name(ours): module for ours, module in code.supplied.items()}
    names = tuple(dict.fromkeys(map(name, code.names)))
    code = replace(code, names=names, methods=methods, supplied=supplied)
    worded: Settings = _with_texts(settings, table)
    return replace(worded, code=code, reference=RENAMED_REFERENCE)


def _with_texts(value: Any, table: NameTable) -> Any:
    if isinstance(value, Text):
        return replace(value, **_worded(asdict(value), table))
    if isinstance(value, msgspec.Struct):
        return replace(value, **_with_texts(asdict(value), table))
    if isinstance(value, dict):
        return {key: _with_texts(each, table) for key, each in value.items()}
    return value


def renamed_files(
    files: Files, sources: Mapping[str, Path], settings: Settings, table: NameTable
) -> Files:
    """The files of a merged folder, still under their own names. `sources` is where they lie."""
    renamed = dict(files)
    works = dict.fromkeys(filter(None, map(_work_of, files)))
    modules = {PurePosixPath(name).stem for name in files if _work_of(name) in (STARTER, REFERENCE)}
    modules |= {*settings.code.supplied.values()}
    left_out = []
    for work in works:
        try:
            renamed |= _renamed_work(files, work, table, modules)
        except Unclear:
            if not work.startswith(VARIANTS):
                raise
            # It only tests the checks, which are the same under any names.
            left_out.append(work)
    renamed = {name: data for name, data in renamed.items() if _work_of(name) not in left_out}
    renamed |= _renamed_checking(files, settings.code.supplied.values(), table)

    graded = {*settings.code.names, *map(table.global_name, settings.code.names)}
    ways = Ways(_graded_code(files, graded), table, modules)
    for name in (name for name in files if not _work_of(name)):
        if name.startswith("guide/"):
            renamed |= _renamed_markdown({name: files[name]}, table)
        elif name.endswith(".toml") and name.startswith(("messages/", MISTAKES_FILE, DEMO_FILE)):
            tables = read_tables(sources[name])
            if name == MISTAKES_FILE:
                tables = {key: _mistake(each, ways, table) for key, each in tables.items()}
            elif name == DEMO_FILE:
                tables = {key: _student(each, ways, left_out) for key, each in tables.items()}
            else:
                tables = _worded(tables, table)
            renamed[name] = msgspec.toml.encode(tables)
    return renamed | {TABLE_FILE: table.by_course_classes().as_module()}


def new_path(name: str, table: NameTable) -> str:
    """Where a file of the merged folder goes."""
    if not (work := _work_of(name)):
        return name
    inside = name.removeprefix(f"{work}/")
    return f"{RENAMED_REFERENCE if work == REFERENCE else work}/{table.files.get(inside, inside)}"


def reference_for_checks(files: Files, table: NameTable) -> Files:
    """The files of reference/, with the names that the text of the checks has."""
    scripts = {name: data for name, data in files.items() if name.endswith(".py")}
    return {**files, **with_cells(scripts, renamed_checks(cells_of(scripts), table))}


def _work_of(name: str) -> str | None:
    """The folder that stands for a student's work and holds this file."""
    parts = PurePosixPath(name).parts
    depth = 2 if parts[0] == VARIANTS else 1
    is_work = parts[0] in (REFERENCE, VARIANTS) or parts[0].startswith(STARTER)
    return "/".join(parts[:depth]) if is_work and len(parts) > depth else None


def _in(files: Files, folder: str) -> Files:
    start = f"{folder}/"
    return {n.removeprefix(start): data for n, data in files.items() if n.startswith(start)}


def _renamed_work(files: Files, work: str, table: NameTable, modules: Collection[str]) -> Files:
    """`modules` are the assignment's, which this work may import without holding them."""
    own = {name: data for name, data in files.items() if _work_of(name) == work}
    paths = [new_path(name, table) for name in own]
    if twice := [path for path in paths if paths.count(path) > 1]:
        raise Unclear(f"There is already a {twice[0]}. Give another name to the file in [names].")
    return _renamed_markdown(_renamed_code(own, table, modules), table)


def _renamed_code(files: Files, table: NameTable, modules: Collection[str] = ()) -> Files:
    code = cells_of(files)
    renamer = Renamer(code, table, modules)
    return _changed(files, code, {place: renamer.text(place) for place in code})


def _renamed_markdown(files: Files, table: NameTable) -> Files:
    with suppress(UserError):  # text in another encoding is left as it is
        prose = cells_of(files, "markdown")
        return _changed(files, prose, {place: in_words(t, table) for place, t in prose.items()})
    return files


def _changed(files: Files, old: Mapping[Place, str], new: Mapping[Place, str]) -> Files:
    changed = {place: text for place, text in new.items() if text != old[place]}
    return with_cells(files, changed, keep_outputs=True)


def _renamed_checking(files: Files, supplied: Collection[str], table: NameTable) -> Files:
    """A supplied module stands for a student's. The other guest modules ask things of those."""
    own = {
        name: data for name, data in files.items() if name.endswith(".py") and not _work_of(name)
    }
    stand_ins = {name: own.pop(name) for m in supplied if (name := f"{GUEST}/{m}.py") in own}
    guest = {
        place: text for place, text in cells_of(own).items() if place[0].startswith(GUEST + "/")
    }
    host = {place: text for place, text in cells_of(own).items() if place not in guest}
    texts = renamed_checks(host, table)
    for place, text in renamed_checks(guest, table, [*supplied]).items():
        texts[place] = through_course_names(text, table)
    return {**with_cells(own, texts), **_renamed_code(stand_ins, table)}


def _graded_code(files: Files, names: set[str]) -> dict[Place, str]:
    """The reference's files that define what is graded, and those that they import."""
    code = cells_of(_in(files, REFERENCE))
    nodes: dict[str, list[ast.AST]] = {}
    for (file, _), text in code.items():
        nodes.setdefault(file, []).extend(ast.walk(parsed(text) or ast.Pass()))

    def defined(node: ast.AST) -> str | None:
        if isinstance(node, ast.Name):
            return node.id if isinstance(node.ctx, ast.Store) else None
        return node.name if isinstance(node, ast.ClassDef | ast.FunctionDef) else None

    graded = [file for file in nodes if set(map(defined, nodes[file])) & names]
    for file in graded:  # it grows
        imported = {node.name for node in nodes[file] if isinstance(node, ast.alias)}
        imported |= {node.module or "" for node in nodes[file] if isinstance(node, ast.ImportFrom)}
        graded += [n for n in nodes if n not in graded and PurePosixPath(n).stem in imported]
    return {place: text for place, text in code.items() if place[0] in graded}


def _worded(value: Any, table: NameTable) -> Any:
    if isinstance(value, dict):
        return {key: _worded(each, table) for key, each in value.items()}
    return in_words(value, table) if isinstance(value, str) else value


def _is_way(value: Any) -> bool:
    """What is malformed stays as it is, and is reported where it is read."""
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _mistake(mistake: Any, ways: Ways, table: NameTable) -> Any:
    if not isinstance(mistake, dict):
        return mistake
    changed = {key: _worded(mistake[key], table) for key in WORDING if key in mistake}
    if isinstance(listed := mistake.get("ways"), list):
        changed["ways"] = [ways.renamed(way) if _is_way(way) else way for way in listed]
    return mistake | changed


def _student(student: Any, ways: Ways, left_out: Collection[str]) -> Any:
    """One of the demo's."""
    if not isinstance(student, dict):
        return student
    changed = {"code": REFERENCE} if student.get("code") in left_out else {}
    if _is_way(student.get("changes")):
        return student | changed | {"changes": ways.renamed(student["changes"])}
    return student | changed
