"""The part of this package that the self-check needs, and the libraries that it imports."""

import re
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from grader.kit.imports import files_of, libraries, reach
from grader.results import Files
from grader.support.paths import bundled

PACKAGE = Path(__file__).parents[1]
ENTRY_POINTS = ("grader.kit.launch", "grader.kit.cell")
# Imported late, and only for staff: other sandboxes, rosters, and the making of signatures.
NEVER_AT_HOME = ("grader.sandbox.docker_", "grader.sandbox.bubblewrap", "openpyxl", "filelock")
# Few students check a 7z file, and on a new Python this needs a C compiler.
NOT_INSTALLED = frozenset({"py7zr"})
# The modules in these are not imported by name: one is sent as source, one is looked up by suffix.
TAKEN_WHOLE = ("sandbox/guest", "documents/formats")
TEMPLATE = re.compile(r"""["']([\w/.-]+\.(?:html|css|js))["']""")


def engine_files(imported: Iterable[str]) -> tuple[Files, set[str]]:
    """Its files, and its libraries' modules. `imported` is what the public checks import."""
    starts = [f for name in (*ENTRY_POINTS, *imported) for f in files_of(name, "grader", PACKAGE)]
    starts += [file for folder in TAKEN_WHOLE for file in (PACKAGE / folder).glob("*.py")]
    found = reach(starts, "grader", PACKAGE, lambda name: name.startswith(NEVER_AT_HOME))
    folders = {file.parent for file in found.files}
    settings = [f for folder in folders for f in folder.iterdir() if f.suffix in (".toml", ".ini")]
    files = {
        file.relative_to(PACKAGE.parent).as_posix(): file.read_bytes()
        for file in (*found.files, *settings)
    }
    return files | _templates("student.html"), libraries(found.outside) - NOT_INSTALLED


def _templates(name: str) -> dict[str, bytes]:
    """A template, and those that it extends, imports or puts inline."""
    files, pending = {}, [name]
    while pending:
        name = pending.pop()
        if (path := f"grader/templates/{name}") not in files:
            files[path] = (bundled("templates") / name).read_bytes()
            pending += TEMPLATE.findall(files[path].decode())
    return files


def requirements(modules: Iterable[str], listed: Iterable[str]) -> list[str]:
    """What installs these modules, in the versions that we, or else the assignment, ask for."""
    asked = {name_of(line): line for line in (*listed, *_our_requirements()) if ";" not in line}
    providers = metadata.packages_distributions()
    found = set()
    for module in modules:
        names = [name_of(name) for name in (*providers.get(module, ()), module)]
        found.add(next((asked[name] for name in names if name in asked), names[0]))
    return sorted(found)


def name_of(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def _our_requirements() -> list[str]:
    # In a checkout, the installed metadata is only as new as the last install.
    if bundled("templates").parent != PACKAGE:
        project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))
        return list(project["project"]["dependencies"])
    return metadata.requires("mlp-grader") or []
