"""From a hand-in's files to what the sandbox needs to load its code. Nothing is run here."""

import ast
import gc
import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.loading.choosing import Chooser, CodeVersion
from grader.loading.data_files import data_files
from grader.loading.leniency import leniency_notes
from grader.loading.misplaced import misplaced_sources
from grader.loading.outline import Function, Module, outline, statements_in
from grader.loading.patches import Patch, leave_out, patches_in
from grader.loading.progress import progress
from grader.loading.second_try import left_out_in_order
from grader.loading.sources import Source, read_sources
from grader.loading.starter import Starter, read_starter
from grader.loading.tracing import MAX_NOTES, Trace
from grader.results import Choice, Files, Findings, Message, Review, msg
from grader.sandbox.guest.loading_modules import Described
from grader.settings.code import Code
from grader.support.bytecode import bytecode_of
from grader.support.spelling import SHORTENED, distance
from grader.support.text import fold

MAX_CANDIDATES = 12
"""Classes tried, where one that the assignment asks for is missing."""
HELPER_DEPTH = 4
"""How many times the code is traced anew, after a helper was taken from another folder."""


class Program(Struct):
    """`settle` amends the payload and the graded files with what it finds by running the code."""

    payload: dict[str, Any]
    """For the sandbox's `Namespace`."""
    files: Files
    """The small files that the code names, to write in the sandbox."""
    findings: Findings
    graded_files: tuple[str, ...]
    sources: dict[str, str]
    """The Python of each script and notebook."""
    modules: Mapping[str, Module]
    code: Code
    untouched: frozenset[str]
    """The assignment's names that are as blank as in the starter."""
    candidates: tuple[tuple[str, str], ...]
    """The file and name of each class that may be a missing one under another name."""
    strays: tuple[str, ...]
    """When all is untouched: written functions that are named like what was to be written."""
    unexplained: tuple[str, ...] = ()
    """When a name is missing: the definitions that it might be, under another name or design."""
    rivals: Mapping[str, Sequence[str]] = {}
    """For a name: the files with a different version of it, which is written but not graded."""
    patches: tuple[Patch, ...] = ()
    """The statements of the graded files that alter a finished class."""
    without: Sequence[Patch] = ()
    """The patches that were left out."""
    tests: list[Any] | None = None
    """The student's own tests, once `find_tests` has looked for them."""

    @property
    def in_order(self) -> bool:
        """Whether its files are run from top to bottom, and not only as far as they are needed."""
        return self.payload["in_order"] is not None


def payload_of(source: str, in_order: bool = False) -> dict[str, Any]:
    """The payload for one source, saved as student.py, with all its names in reach."""
    files = {"student.py": source.encode()}
    program = _find(files, *read_sources(files, ()), Code(), {}, Starter(), Choice(), in_order)
    names = program.modules["student.py"].writers
    return program.payload | {"names": {name: ["student.py", name] for name in names}}


def find_program(
    files: Files,
    assignment: Assignment,
    choice: Choice,
    mended: Mapping[str, str] | None = None,
    in_order: bool = False,
    without: Sequence[Patch] = (),
) -> Program:
    """Find the graded code in a hand-in.

    `mended` gives other text for some scripts or cells, by `Source.file`. With `in_order`, the
    sandbox runs the files from top to bottom. The patches in `without` are left out.
    """
    code = assignment.settings.code
    starter = read_starter(tuple(assignment.starters.items()), code.names)

    def found_in(cells: Mapping[str, list[Source]], findings: Findings) -> Program:
        if mended:
            cells = {
                path: [Source(cell.file, mended.get(cell.file, cell.text)) for cell in each]
                for path, each in cells.items()
            }
        guest = assignment.guest
        return _find(files, cells, findings, code, guest, starter, choice, in_order, without)

    cells, findings = read_sources(files, code.names)
    program = found_in(cells, findings)
    if _written(program) == len(code.names):
        return program
    misplaced, remarks = misplaced_sources(files, code.names)
    unread = sum((each for path, each in remarks.items() if path not in misplaced), Findings())
    if misplaced and _written(wider := found_in(cells | misplaced, findings)) > _written(program):
        used = (remarks[path] for path in wider.graded_files if path in remarks)
        return replace(wider, findings=sum(used, wider.findings))
    return replace(program, findings=program.findings + unread)


def _written(program: Program) -> int:
    """How many of the assignment's names are there, and not blank."""
    return len(program.payload["names"]) - len(program.untouched)


def _find(
    files: Files,
    cells: Mapping[str, list[Source]],
    findings: Findings,
    code: Code,
    guest: Files,
    starter: Starter,
    choice: Choice,
    in_order: bool,
    without: Sequence[Patch] = (),
) -> Program:
    modules = _outlines(cells)
    if without:
        leave_out(modules, without)
        findings += doubt(msg("loading.patch-left-out", file=without[0].file, line=without[0].line))
    if files and not modules and not findings.reviews:
        findings = doubt(msg("loading.no-code"))
    members = _mapped_members(choice, code)
    chooser = Chooser(modules, code.names, choice.files, starter.unfinished)
    for name in code.supplied:
        chooser.drop_blank(name)
    chosen: dict[str, CodeVersion] = {}
    # Later names build on earlier ones, and the copy that they use is evidence.
    for name in reversed(code.names):
        asked = starter.to_write.get(name) or code.methods.get(name, ())
        asked = [members.get(name, {}).get(method, method) for method in asked]
        version = chooser.choose(choice.names.get(name, name), asked)
        if name not in choice.names:
            if version:
                version = chooser.completed(version)
            elif spelt := _respelt(name, modules):
                version = chooser.choose(spelt, asked)
            if version and version.name != name:
                change = f"{name} → {version.name}"
                findings += doubt(msg("loading.other-interface", changes=[change]))
        if version:
            chosen[name] = version
    graded = {v.name: v.module.path for v in chosen.values() if v.name in v.module.definitions}
    extensions = {name: chooser.extensions(version) for name, version in chosen.items()}

    roots = {
        (path, version.name): [*code.methods.get(name, ()), *members.get(name, {}).values()]
        for name, version in chosen.items()
        for path in (version.module.path, *extensions[name])
    }
    for rounds_left in reversed(range(HELPER_DEPTH)):
        homes = chooser.homes()
        trace = Trace(modules, chooser.paths, homes, graded, code)
        trace.follow(roots)
        if not (rounds_left and chooser.choose_helpers(trace.taken)):
            break
    graded_files = tuple(sorted(trace.files | {version.module.path for version in chosen.values()}))
    findings += chooser.findings + trace.findings + _to_mend(files, modules, graded_files)
    findings += _unmet(choice, modules, chosen)

    payload = {
        "modules": {path: _described(module) for path, module in modules.items()},
        "names": {name: [v.module.path, v.name] for name, v in chosen.items()},
        "extensions": [[path, chosen[n].name] for n in chosen for path in extensions[n]],
        "graded": graded,
        "homes": homes,
        "imports": code.imports,
        "supplied": code.supplied,
        "guest": _guest_modules(guest),
        "adapter": code.adapter,
        "members": members,
        "conventions": {},
        "in_order": left_out_in_order(modules) if in_order else None,
    }
    sources = {path: "\n\n".join(cell.text for cell in each) for path, each in cells.items()}
    untouched = frozenset(n for n, v in chosen.items() if not v.work and not extensions[n])
    wanting = untouched or len(chosen) < len(code.names)
    candidates = _candidates(chooser, homes, code) if wanting else ()
    data = data_files(files, sources.values())
    strays = _strays(modules, code, starter) if len(untouched) == len(code.names) else ()
    missing = len(chosen) < len(code.names)
    unexplained = _unexplained(modules, trace, code) if missing else ()
    return Program(
        payload=payload,
        files=data,
        findings=findings,
        graded_files=graded_files,
        sources=sources,
        modules=modules,
        code=code,
        untouched=untouched,
        candidates=candidates,
        strays=strays,
        unexplained=unexplained,
        rivals=chooser.rivals,
        patches=patches_in(modules, graded_files, starter.unfinished),
        without=without,
    )


def _outlines(cells: Mapping[str, list[Source]]) -> dict[str, Module]:
    # Syntax trees hold no cycle, and collecting while they grow makes the time worse than linear.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return {path: outline(path, each) for path, each in cells.items()}
    finally:
        if collecting:
            gc.enable()


def doubt(message: Message) -> Findings:
    """Tells the student, and asks staff to look."""
    return Findings((message,), (Review(message),))


def _described(module: Module) -> bytes:
    # `dataclass` reads these in the module's globals, without Python's own look-up.
    marks = ("ClassVar", "InitVar", "KW_ONLY", "typing", "dataclasses")
    described = Described(
        sources={cell.file: cell.text for cell in module.cells},
        statements=module.statements,
        stars=module.stars,
        defines=list(module.definitions),
        first=[name for name in marks if name in module.writers],
        in_main=module.in_main,
    )
    return json.dumps(described).encode()


def _guest_modules(guest: Files) -> dict[str, tuple[bytes, bytes]]:
    """The text and the bytecode of each, by name."""
    sources = tuple((path[:-3], text) for path, text in guest.items() if path.endswith(".py"))
    compiled = bytecode_of(sources) if sources else {}
    return {name: (text, compiled[name]) for name, text in sources}


def _mapped_members(choice: Choice, code: Code) -> dict[str, dict[str, str]]:
    members: dict[str, dict[str, str]] = {}
    for ours, theirs in choice.names.items():
        owner, _, member = ours.partition(".")
        if member and owner in code.names and member != (theirs := theirs.rpartition(".")[2]):
            members.setdefault(owner, {})[member] = theirs
    return members


def _respelt(name: str, modules: Mapping[str, Module]) -> str | None:
    """The one definition that differs from `name` only by case, accents, `_` or a plural."""

    def key(word: str) -> str:
        return re.sub(r"_|s$", "", fold(word))

    wanted = key(name)
    found = {each for m in modules.values() for each in m.definitions if key(each) == wanted}
    texts = (cell.text for module in modules.values() for cell in module.cells)
    only = found.pop() if len(found) == 1 else None
    return None if only and is_misspelt(only, name, "\n".join(texts)) else only


def is_misspelt(theirs: str, ours: str, code: str) -> bool:
    """Whether the student's code defines `theirs`, never uses it, and calls the near name `ours`.

    It then fails on their own machine too: that is a slip, and no other interface.
    """
    return (
        0 < distance(theirs, ours) < SHORTENED
        and bool(re.search(rf"(?<!def )(?<!class )\b{re.escape(ours)}\(", code))
        and len(re.findall(rf"\b{re.escape(theirs)}\b", code)) == 1
    )


def _candidates(
    chooser: Chooser, homes: Mapping[str, str], code: Code
) -> tuple[tuple[str, str], ...]:
    sizes = {}
    for name, path in homes.items():
        node = chooser.modules[path].definitions[name][-1][1]
        known = name in chooser.chosen or name in code.supplied or name.startswith("Test")
        if isinstance(node, ast.ClassDef) and not known:
            sizes[path, name] = len(node.body)
    return tuple(sorted(sizes, key=lambda found: (-sizes[found], found))[:MAX_CANDIDATES])


def _strays(modules: Mapping[str, Module], code: Code, starter: Starter) -> tuple[str, ...]:
    words = {method for methods in starter.to_write.values() for method in methods}
    found = {
        name
        for module in modules.values()
        for name, definitions in module.definitions.items()
        if name not in (*code.names, *code.supplied) and "test" not in name.lower()
        for node in statements_in(definitions[-1][1], deep=True)
        if isinstance(node, Function)
        and any(word in node.name for word in words)
        and progress(node, given=starter.unfinished)
    }
    return tuple(sorted(found)[:MAX_NOTES])


def _unexplained(modules: Mapping[str, Module], trace: Trace, code: Code) -> tuple[str, ...]:
    """The definitions that are neither graded, nor used by graded code, nor tests."""
    known = {*code.names, *code.supplied}
    texts = (modules[path].statements[index].text for path, index in trace.statements)
    known.update(word for text in texts for word in re.findall(r"\w+", text))
    found = {
        name
        for module in modules.values()
        for name in module.definitions
        if name not in known and "test" not in name.lower()
    }
    return tuple(sorted(found)[:MAX_NOTES])


def _to_mend(files: Files, modules: Mapping[str, Module], graded_files: Sequence[str]) -> Findings:
    """Notes on what Python would refuse, in the graded files first."""
    ordered = sorted(modules.values(), key=lambda module: module.path not in graded_files)
    damage = [each for module in ordered for each in module.damage][:MAX_NOTES]
    errors = [
        msg("loading.syntax-error", file=d.file, line=d.line, reason=d.reason) for d in damage
    ]
    return Findings((*errors, *islice(leniency_notes(files, ordered), MAX_NOTES)))


def _unmet(
    choice: Choice, modules: Mapping[str, Module], chosen: Mapping[str, CodeVersion]
) -> Findings:
    """A choice of staff's that points at nothing must not pass for a settled doubt."""
    unmet = [path for path in choice.files if path not in modules]
    for ours, theirs in choice.names.items():
        owner, _, member = ours.partition(".")
        word = theirs.rpartition(".")[2]
        texts = (cell.text for module in modules.values() for cell in module.cells)
        if owner not in chosen or (member and not any(word in text for text in texts)):
            unmet.append(f"{ours} → {theirs}")
    return Findings(reviews=(Review(msg("loading.unmet-choice", items=unmet)),) if unmet else ())
