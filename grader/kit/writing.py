"""Writes a kit's folder and zip: whole and tried, or not at all."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import msgspec

from grader.assignment import Assignment, write_folder
from grader.errors import UserError
from grader.intake import read_upload
from grader.intake.kit_files import LAUNCHER, is_page
from grader.intake.names import KIT_ENGINE
from grader.kit.contents import kit_files
from grader.messages import msg
from grader.pipeline.catalogue import reference_code
from grader.results import Files, digest_of
from grader.selfcheck.manifest import read_manifest
from grader.selfcheck.packing import may_replace
from grader.settings import Language
from grader.support.disk import zipped

KIT_ZIP = b"mlp-grader student kit"


def write_kit(assignment: Assignment, out: Path, language: Language | None = None) -> Path:
    """Gives the zip, which lies beside the folder."""
    out = out.resolve()
    archive = out.parent / f"{out.name}.zip"
    reference_code(assignment)  # without it, there is nothing to look for and nothing to try
    try:
        before = _replaceable(assignment, out, archive)
        files = kit_files(assignment, language or assignment.settings.language)
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(Path(scratch, "kit"), files)
            _try(assignment, Path(scratch, "kit"))
        _put_in_place(files, out, archive, before)
    except OSError as error:
        raise UserError(msg("kit-writing.failed", error=str(error))) from None
    return archive


def _replaceable(assignment: Assignment, out: Path, archive: Path) -> set[str]:
    """The names at the top of an earlier kit. Raises UserError rather than lose anything else."""
    places = [assignment.reference, *(layer.folder for layer in assignment.layers)]
    if any(out.is_relative_to(place) for place in places):
        raise UserError(msg("kit-writing.inside-assignment", out=out))
    if not may_replace(archive, KIT_ZIP):
        raise UserError(msg("kit-writing.other-archive", archive=archive))
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return set()
    try:
        manifest = read_manifest(out / KIT_ENGINE)
    except (OSError, msgspec.DecodeError):
        raise UserError(msg("kit-writing.other-folder", out=out)) from None
    found = read_upload(out)
    if digest_of({n: data for n, data in found.items() if not is_page(n, data)}) != manifest.digest:
        raise UserError(msg("kit-writing.changed", out=out))
    return {KIT_ENGINE, *(name.partition("/")[0] for name in found)}


def _try(assignment: Assignment, kit: Path) -> None:
    """The reference must pass the kit's own self-check, and the starter must not."""

    def check(path: Path) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [sys.executable, kit / LAUNCHER, path, "--lang", "en"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
        )

    right = check(assignment.reference)
    if right.returncode:
        said = right.stderr.strip()[-1000:] or right.stdout.strip()
        raise UserError(msg("kit-writing.reference-fails", said=said))
    if check(kit).returncode == 0:
        raise UserError(msg("kit-writing.starter-passes"))


def _put_in_place(files: Files, out: Path, archive: Path, before: set[str]) -> None:
    """By renaming, each step of which is undone if a later one fails."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".kit-", dir=out.parent) as name, ExitStack() as undo:
        new, old, packed = Path(name, "new"), Path(name, "old"), Path(name, "zip")
        write_folder(new, files)
        packed.write_bytes(zipped({f"{out.name}/{n}": data for n, data in files.items()}, KIT_ZIP))
        old.mkdir()
        # The folder itself stays, since it may be a terminal's working folder or a mount.
        if not out.exists():
            out.mkdir()
            undo.callback(out.rmdir)
        moves = [(out / each, old / each) for each in before]
        for source, target in moves + [(each, out / each.name) for each in new.iterdir()]:
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)
        packed.replace(archive)
        undo.pop_all()
