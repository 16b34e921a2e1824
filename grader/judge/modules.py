"""Imports an assignment's Python files, as the package `assignment`."""

import importlib
import sys
import traceback
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from grader.assignment import with_authors_paths
from grader.settings.reading import refuse

PACKAGE = "assignment"
FIXTURES = ("student", "rng", "hand_in", "data")


def import_files(folder: Path, files: list[Path]) -> dict[Path, ModuleType]:
    """Import them afresh. An error in one is the author's, and is told with its file and line."""
    modules, errors = try_imports(folder, files)
    refuse(errors)
    return modules


def try_imports(folder: Path, files: list[Path]) -> tuple[dict[Path, ModuleType], list[str]]:
    """Those that can be imported, and the error of each that cannot."""
    for name in [name for name in sys.modules.copy() if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    spec = ModuleSpec(PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[PACKAGE] = module_from_spec(spec)
    importlib.invalidate_caches()
    modules, errors = {}, []
    for file in files:
        try:
            modules[file] = importlib.import_module(_name(file, folder))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # what `pytest.importorskip` raises is no Exception
            errors.append(f"{describe(error, folder)}. {_advice(error, folder)}")
    return modules, errors


def _advice(error: BaseException, folder: Path) -> str:
    if isinstance(error, ModuleNotFoundError):
        for file in sorted(folder.rglob(f"{error.name}.py")):
            return (
                "Reach the student's code as `student.name`. "
                f"For your own, write: from {_name(file, folder)} import …"
            )
    if isinstance(error, NameError):
        return how_to_define(error.name or "")
    return "Correct the assignment there."


def how_to_define(name: str) -> str:
    """Advice on a name that stands for nothing."""
    if name in sys.modules["grader.judge"].__all__:
        return f"Add: from grader.judge import {name}"
    if name in FIXTURES:
        return f"Make it an argument: def test_…({name})"
    return "Import it, or correct it."


def describe(error: BaseException, folder: Path) -> str:
    """One line: the innermost place in the assignment's files, and the error."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: SyntaxError: {error.msg}"
    frames = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    ours = [frame for frame in frames if Path(frame[0]).is_relative_to(folder)]
    file, line = (ours or frames)[-1]
    text = str(error).partition("\n")[0]
    return with_authors_paths(f"{file}, line {line}: {type(error).__name__}: {text}")


def _name(file: Path, folder: Path) -> str:
    return ".".join((PACKAGE, *file.relative_to(folder).with_suffix("").parts))
