"""Imports an assignment's Python files, as the package `assignment`."""

import importlib
import sys
import traceback
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from grader.assignment import with_authors_paths
from grader.errors import UserError

PACKAGE = "assignment"


def import_files(folder: Path, files: list[Path]) -> dict[Path, ModuleType]:
    """Import them afresh. An error in one is the author's, and is told with its file and line."""
    for name in [name for name in sys.modules.copy() if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    spec = ModuleSpec(PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[PACKAGE] = module_from_spec(spec)
    importlib.invalidate_caches()
    try:
        return {file: importlib.import_module(_name(file, folder)) for file in files}
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # what `pytest.importorskip` raises is no Exception
        raise UserError(f"{describe(error, folder)}. Correct the assignment there.") from None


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
