"""Writes the folder of a new assignment: a small one that extends another, or a whole copy."""

import json
import os
import re
import tempfile
from pathlib import Path

from grader.assignment import SETTINGS_FILE, Assignment, read_folder, write_folder
from grader.assignment.folders import bundled_name
from grader.assignment.layers import EXTENDS, REFERENCE
from grader.authoring.upgrade import InstructorsChanges
from grader.errors import UserError
from grader.messages import Language, msg, os_cause
from grader.pipeline.catalogue import reference_files
from grader.results import Files
from grader.settings import Settings

TEMPLATE = "assignment"
"""In templates/: what a new assignment is a copy of, unless another is named."""

EXTENDING = """\
# Everything comes from the assignment that this one extends, and follows its upgrades. A setting
# here, or a file in this folder, goes on top. The grader's docs/assignment-toml.md lists them all.
"""
USUAL_SETTINGS = """
# To change one of these, remove the # before it.

# The language of the pages, "en" or "fr":
# language = "{language}"

# What grades are given out of, and the step to which they are rounded:
# scale = {scale:g}
# round_to = {round_to:g}

# A due date needs its time zone. The penalty is a share of the maximum, for each day begun:
# lateness.due = 2030-03-01 23:59:00
# lateness.timezone = "Europe/Paris"
# lateness.percent_per_day = 10

# For `serve` and `sync`: how many attempts, which one counts ("last" or "best"), and when students
# see their results ("due", "at-once" or "staff"):
# policy.attempts = 3
# policy.keep = "{keep}"
# policy.release = "{release}"

# If your sheet has other names for a class, a method or a file, give them in a table `[names]`
# at the end of this file. The manual's assignment-toml.md has an example.

# Each part's points, who marks it ("auto", "suggested" or "manual"), and whether it counts:
"""


def extending(source: Assignment, folder: Path) -> Files:
    """A folder that inherits all, with the usual settings as comments."""
    try:
        way = Path(os.path.relpath(source.home, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        way = source.home.as_posix()
    lines = [
        f"{EXTENDS} = {_quoted(bundled_name(source.home) or way)}",
        f"name = {_quoted(folder.resolve().name)}",
    ]
    return {SETTINGS_FILE: (EXTENDING + "\n".join([*lines, _usual(source.settings)])).encode()}


def upgraded(lab: str, changes: InstructorsChanges) -> Files:
    """The folder that takes the place of an old whole copy."""
    import tomli_w

    settings = EXTENDING + tomli_w.dumps({EXTENDS: lab} | changes.settings)
    return changes.added | {SETTINGS_FILE: settings.encode()}


def whole_copy(source: Assignment, folder: Path) -> Files:
    """Every file, with the reference. It inherits nothing."""
    reference_files(source)  # says so if there is none
    files = {
        path: content
        for path, content in read_folder(source.folder).items()
        if not (source.folder / path).is_relative_to(source.reference)
    }
    files |= {f"{REFERENCE}/{path}": data for path, data in read_folder(source.reference).items()}
    changes = {"name": folder.resolve().name, REFERENCE: REFERENCE}
    if source.folder != source.home:
        import tomli_w

        return files | {SETTINGS_FILE: tomli_w.dumps(source.layers[0].merged | changes).encode()}
    # The settings are edited as text, which keeps the author's comments.
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", files[SETTINGS_FILE].decode(), maxsplit=1)
    for key, value in changes.items():
        line = f"{key} = {_quoted(value)}".replace("\\", r"\\")
        top = re.sub(rf"""(?m)(?<![^\n\ufeff])[ \t]*["']?{key}["']?\s*=[^\r\n]*""", line, top)
    return files | {SETTINGS_FILE: "".join([top, *tables]).encode()}


def in_language(files: Files, language: Language) -> Files:
    """With this `language` in the settings, in place of the line or the comment that gives one."""
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", files[SETTINGS_FILE].decode(), maxsplit=1)
    line = f"language = {_quoted(language)}"
    for start in ("", "# "):
        top, found = re.subn(rf"""(?m)^{start}["']?language["']?\s*=[^\r\n]*""", line, top, count=1)
        if found:
            break
    else:
        top = f"{top.rstrip()}\n{line}\n\n"
    return {**files, SETTINGS_FILE: "".join([top, *tables]).encode()}


def write_new(folder: Path, files: Files) -> None:
    """The folder is whole or absent, and nothing that was there is touched."""
    target = folder.resolve()
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise UserError(msg("new.already-there", folder=folder))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=target.parent) as draft:
            write_folder(Path(draft), files)
            target.mkdir(exist_ok=True)
            for top in Path(draft).iterdir():
                top.rename(target / top.name)
    except OSError as error:
        raise UserError(msg("new.not-written", folder=folder, cause=os_cause(error))) from None


def _usual(settings: Settings) -> str:
    """Each line has its whole key, so it means the same wherever it stands."""
    text = USUAL_SETTINGS.format(
        language=settings.language,
        scale=settings.scale or 20,
        round_to=settings.round_to,
        keep=settings.policy.keep,
        release=settings.policy.release,
    )
    for name, part in settings.parts.items():
        key = "parts." + (name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name))
        text += f'# {key}.points = {part.points:g}\n# {key}.mode = "{part.mode}"\n'
        text += f"# {key}.enabled = {json.dumps(part.enabled)}\n"
    return text


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
