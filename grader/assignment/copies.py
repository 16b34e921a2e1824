"""Recognises a whole copy of a bundled lab that version 0.1.0 made, and refuses it.

That version's labs used the grader's internals, so a copy would now break or, worse, give other
grades. Today's import only documented names, and their copies are assignments like any other.
"""

import hashlib
import re
import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from grader.assignment.folders import SETTINGS_FILE
from grader.assignment.layers import EXTENDS, Layer
from grader.errors import UserError
from grader.settings.reading import read_tables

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


def old_copy_of(folder: Path) -> str | None:
    """The lab of which version 0.1.0 made this folder a whole copy, however it was edited since.

    An assignment that imports only documented names is never one, nor is a copy of today's with one
    stray import. With `extends` added, an old copy still hides nearly all of today's files, while a
    folder that overrides some is no copy.
    """
    if not (folder / SETTINGS_FILE).is_file():
        return None
    for name, lab in released_labs().items():
        code = [n for n in lab.files if n.endswith(".py") and not n.startswith("variants/")]
        kept = [n for n in code if (folder / n).is_file()]
        if inside := [n for n in kept if UNDOCUMENTED_IMPORT.search((folder / n).read_bytes())]:
            share = len(kept) / len(code)
            unchanged = any(short_digest(folder / n) == lab.files[n] for n in inside)
            extends = EXTENDS in read_tables(folder / SETTINGS_FILE)
            is_whole = share > 2 / 3 if extends else (share > 1 / 3 or unchanged)
            if is_whole and (unchanged or len(inside) > 1):
                return name
    return None


def refuse_old_copies(layers: Sequence[Layer]) -> None:
    for folder in (layer.folder for layer in layers):
        if lab := old_copy_of(folder):
            raise UserError(
                f"{folder} is a whole copy of {lab} from version 0.1.0 of the grader, and would "
                "not grade rightly with this one. Replace it with a folder that has "
                f'{EXTENDS} = "{lab}", which follows upgrades:\n'
                f"    grader new NEW --from {shlex.quote(folder.as_posix())}\n"
                "That keeps your settings, and the files that you added. "
                "Then grade with NEW, into the same output folder."
            )
