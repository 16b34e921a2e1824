"""Recognises a whole copy of a bundled lab that an earlier version made, and refuses it.

The bundled labs use the grader's internals, which change. An old copy would then break or, worse,
give other grades. So each lab says in a file which revision of the internals it is written for, and
a copy takes that file along. Version 0.1.0 had none: its copies are known by their files.
"""

import hashlib
import re
import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from grader.assignment.folders import SETTINGS_FILE
from grader.assignment.layers import EXTENDS, Layer
from grader.errors import UserError
from grader.settings.reading import read_toml

INTERNALS = 2
"""Raise it, here and in each lab's file, with a change that the last release's labs would feel."""
INTERNALS_FILE = "internals.txt"
STATED = re.compile(r"(?m)^(\S+) (\d+)\s*$")
UNDOCUMENTED_IMPORT = re.compile(
    rb"(?m)^\s*(?:from|import)\s+grader\.(?!(?:judge|documents|loading)\s)"
)


class ReleasedLab(Struct, frozen=True):
    """A bundled lab as version 0.1.0 had it."""

    settings: dict[str, Any]
    """With that version's defaults filled in."""
    files: dict[str, str]
    """The `short_digest` of each file of a whole copy."""


@cache
def released_labs() -> dict[str, ReleasedLab]:
    stored = Path(__file__).with_name("labs-0.1.0.json").read_bytes()
    return msgspec.json.decode(stored, type=dict[str, ReleasedLab])


def short_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:10]


def stated_lab(folder: Path) -> tuple[str, int] | None:
    """The lab that this folder is, or is a whole copy of, and its revision of the internals."""
    file = folder / INTERNALS_FILE
    found = file.is_file() and STATED.search(file.read_text("utf-8", errors="replace"))
    return (found[1], int(found[2])) if found else None


def old_copy_of(folder: Path) -> str | None:
    """The lab of which version 0.1.0 made this folder a whole copy, however it was edited since.

    An assignment that imports only documented names is never one. With `extends` added, an old copy
    still hides nearly all of today's files, while a folder that overrides some is no copy.
    """
    if stated_lab(folder) or not (folder / SETTINGS_FILE).is_file():
        return None
    for name, lab in released_labs().items():
        code = [n for n in lab.files if n.endswith(".py") and not n.startswith("variants/")]
        kept = [n for n in code if (folder / n).is_file()]
        if inside := [n for n in kept if UNDOCUMENTED_IMPORT.search((folder / n).read_bytes())]:
            share = len(kept) / len(code)
            unchanged = any(short_digest(folder / n) == lab.files[n] for n in inside)
            extends = EXTENDS in read_toml(folder / SETTINGS_FILE, dict)
            if share > 2 / 3 if extends else (share > 1 / 3 or unchanged):
                return name
    return None


def refuse_old_copies(layers: Sequence[Layer]) -> None:
    for folder in (layer.folder for layer in layers):
        stated = stated_lab(folder)
        if stated and stated[1] != INTERNALS:
            _refuse(folder, stated[0], stated[0], "Carry your changes over to it.")
        if lab := old_copy_of(folder):
            kept = "That keeps your settings, and the files that you added."
            _refuse(folder, lab, folder.as_posix(), kept)


def _refuse(folder: Path, lab: str, source: str, then: str) -> NoReturn:
    raise UserError(
        f"{folder} is a whole copy of {lab} from another version of the grader, and would not "
        f'grade rightly with this one. Replace it with a folder that has {EXTENDS} = "{lab}", '
        f"which follows upgrades:\n    grader new NEW --from {shlex.quote(source)}\n"
        f"{then} Then grade with NEW, into the same output folder."
    )
