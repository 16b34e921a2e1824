"""Starts an assignment as a copy of another, with its reference."""

import json
import re
import tempfile
from pathlib import Path

from grader.assignment import SETTINGS_FILE, Assignment, read_folder, write_folder
from grader.errors import UserError
from grader.pipeline.catalogue import reference_files

TEMPLATE = "assignment"
"""In templates/: what a new assignment is a copy of, unless another is named."""


def copy_assignment(source: Assignment, folder: Path) -> None:
    """The folder is whole or absent, and nothing that was there is touched."""
    target = folder.resolve()
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise UserError(f"{folder} is already there: name a new folder, or an empty one.")
        files = _files_of(source, target.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=target.parent) as draft:
            write_folder(Path(draft), files)
            target.mkdir(exist_ok=True)
            for top in Path(draft).iterdir():
                top.rename(target / top.name)
    except OSError as error:
        raise UserError(f"{folder} could not be written: {error}. Name another folder.") from None


def _files_of(source: Assignment, name: str) -> dict[str, bytes]:
    reference_files(source)  # says so if there is none
    files = {
        path: content
        for path, content in read_folder(source.folder).items()
        if not (source.folder / path).is_relative_to(source.reference)
    }
    files |= {f"reference/{path}": data for path, data in read_folder(source.reference).items()}
    # The settings are edited as text, which keeps the author's comments.
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", files[SETTINGS_FILE].decode(), maxsplit=1)
    for key, value in (("name", name), ("reference", "reference")):
        line = f"{key} = {json.dumps(value, ensure_ascii=False)}".replace("\\", r"\\")
        top = re.sub(rf"""(?m)(?<![^\n\ufeff])[ \t]*["']?{key}["']?\s*=[^\r\n]*""", line, top)
    return files | {SETTINGS_FILE: "".join([top, *tables]).encode()}
