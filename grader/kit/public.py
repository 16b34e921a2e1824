"""The part of an assignment's folder that goes into a kit. A file goes only if it is needed."""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.assignment import SHEET_SUFFIX, Assignment, read_folder
from grader.errors import UserError
from grader.judge.modules import PACKAGE
from grader.kit.sources import imports_in, parse, strings_in
from grader.results import Files
from grader.sandbox.guest.course_names import TABLE_MODULE
from grader.settings.sandbox import FOR_STAFF
from grader.support.paths import located

ENTRY_POINTS = ("public/test_*.py", "public/conftest.py", "conftest.py", "probes.py")


class PublicCode(NamedTuple):
    files: dict[str, bytes]
    strings: set[str]
    """The string constants in them."""
    imported: set[str]
    """The dotted names that they import."""


def is_for_staff(file: Path, assignment: Assignment) -> bool:
    places = [assignment.reference, *(assignment.folder / name for name in FOR_STAFF)]
    return file.resolve() in secret_data(assignment) or any(
        file.resolve().is_relative_to(place) for place in places
    )


def secret_data(assignment: Assignment) -> set[Path]:
    return {
        (located(assignment.folder, folder) / name).resolve()
        for part in assignment.settings.parts.values()
        if part.requires
        for folder in part.requires.data_from
        for name in part.requires.secret_data
    }


def own_data(assignment: Assignment, part: str) -> dict[str, Path]:
    """The files that a part requires and that lie in the assignment's folder."""
    found = (assignment.data_of(part) or {}).items()
    folder = assignment.folder
    return {n: p for n, p in found if p.is_relative_to(folder) and ".." not in p.parts}


def public_files(assignment: Assignment) -> tuple[Files, set[str]]:
    """The files, and the dotted names that they import from elsewhere."""
    folder = assignment.folder
    if not any(folder.glob(ENTRY_POINTS[0])):
        raise UserError(f"{assignment.home} has no public check for a kit: write one in public/.")
    everything = read_folder(folder)
    found = _public_code(assignment, everything)
    files = found.files | _guest(assignment, found)
    words = {word for text in found.strings for word in re.split(r"[/\\]", text)}
    for name, content in everything.items():
        path = Path(name)
        wanted = path.parts[0] in ("public", "messages") or path.suffix == SHEET_SUFFIX
        is_data = path.suffix != ".py" and not name.startswith(("starter/", "starter.", "guide/"))
        if is_data and (wanted or path.name in words):
            files[name] = content
    for part in assignment.settings.requirements:
        paths = own_data(assignment, part).values()
        files |= {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    # Left out in silence: a name can match by chance, and the trial shows if one was needed.
    shown = {name: files[name] for name in files if not is_for_staff(folder / name, assignment)}
    return shown, found.imported


def _public_code(assignment: Assignment, everything: Files) -> PublicCode:
    """The public checks and probes, and the author's modules that they import. No other is shown.

    Names are looked up among the files, not on the disk, which may take `Rig` for rig.py.
    """
    folder, found = assignment.folder, PublicCode({}, set(), set())
    pending = [(f.relative_to(folder).as_posix(), "") for p in ENTRY_POINTS for f in folder.glob(p)]
    while pending:
        name, importer = pending.pop()
        if name in found.files or name not in everything:
            continue
        if is_for_staff(folder / name, assignment):
            raise UserError(
                f"No kit was written: {folder / (importer or name)} needs {folder / name}, which "
                "students must not get. Have it use stored numbers, or move what may be shown to "
                "a module of its own."
            )
        found.files[name] = everything[name]
        tree = parse(everything[name], str(folder / name))
        package = [PACKAGE, *PurePosixPath(name).parts[:-1]]
        strings, imported = set(strings_in(tree)), set(imports_in(tree, package))
        found.strings.update(strings)
        found.imported.update(imported)
        for top, *parts in (
            dotted.split(".") for dotted in {*imported, *strings, ".".join(package)}
        ):
            ways = ["/".join(parts[:n]) for n in range(1, len(parts) + 1) if top == PACKAGE]
            pending += [(way + end, name) for way in ways for end in (".py", "/__init__.py")]
    return found


def _guest(assignment: Assignment, found: PublicCode) -> dict[str, bytes]:
    """The modules that the settings or a check name, as in `student["module.name"]`."""
    code, files = assignment.settings.code, {}
    modules = {name.removesuffix(".py") for name in assignment.guest}
    pending = [code.adapter, *code.supplied.values(), *(s for s in found.strings if "." in s)]
    pending.append(TABLE_MODULE)
    while pending:
        module = pending.pop().partition(".")[0]
        if module in modules and (name := f"guest/{module}.py") not in files:
            files[name] = assignment.guest[f"{module}.py"]
            tree = parse(files[name], str(assignment.folder / name))
            imported = set(imports_in(tree, []))
            found.imported.update(each for each in imported if each.split(".")[0] not in modules)
            pending += [*imported, *(text for text in strings_in(tree) if "." in text)]
    return files
