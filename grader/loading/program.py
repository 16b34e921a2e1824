"""From a hand-in's files to what the sandbox needs to load its code. Nothing is run here."""

from typing import Any

from msgspec import Struct

from grader.assignment import Assignment
from grader.loading.outline import outline
from grader.loading.sources import read_sources
from grader.results import Choice, Files, Findings
from grader.settings.code import Code


class Program(Struct, frozen=True):
    payload: dict[str, Any]
    files: Files
    findings: Findings
    graded_files: tuple[str, ...]
    sources: dict[str, str]


def payload_of(source: str) -> dict[str, Any]:
    """The payload for one source, saved as student.py, with all its names in reach."""
    return _find({"student.py": source.encode()}, Code(), {}).payload


def find_program(files: Files, assignment: Assignment, choice: Choice) -> Program:
    return _find(files, assignment.settings.code, assignment.guest)


def _find(files: Files, code: Code, guest: Files) -> Program:
    cells, findings = read_sources(files, code.names)
    modules = {path: outline(path, each) for path, each in cells.items()}
    homes = {name: path for path, module in modules.items() for name in module.definitions}
    variables = {name: path for path, module in modules.items() for name in module.writers}
    graded = {name: homes[name] for name in code.names if name in homes}
    payload = {
        "sources": {cell.file: cell.text for each in cells.values() for cell in each},
        "modules": {
            path: {
                "statements": [list(statement) for statement in module.statements],
                "stars": module.stars,
                "defines": list(module.definitions),
                "first": [],
            }
            for path, module in modules.items()
        },
        "names": {name: [path, name] for name, path in (variables | homes).items()},
        "graded": graded,
        "homes": homes,
        "imports": code.imports,
        "supplied": code.supplied,
        "guest": {p[:-3]: c.decode() for p, c in guest.items() if p.endswith(".py")},
        "adapter": code.adapter,
        "members": {},
        "conventions": {},
    }
    sources = {path: "\n\n".join(cell.text for cell in each) for path, each in cells.items()}
    return Program(payload, {}, findings, tuple(sorted(set(graded.values()))), sources)
