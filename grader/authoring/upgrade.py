"""Finds what an instructor made of a whole copy of a bundled lab from version 0.1.0."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.assignment.copies import released_labs, short_digest
from grader.assignment.layers import EXTENDS, REFERENCE, layers_of
from grader.assignment.merged import own_files
from grader.settings import Settings
from grader.settings.reading import Tables


class InstructorsChanges(NamedTuple):
    settings: Tables
    """Those that differ from the lab's, and the name."""
    added: dict[str, bytes]
    """Their own files."""
    changed: list[str]
    """Our files that they edited or deleted. Those cannot go on top of today's as they are."""


def changes_in(folder: Path, lab: str) -> InstructorsChanges:
    released, layer = released_labs()[lab], layers_of(folder)[0]
    own = {key: value for key, value in layer.own.items() if key not in (EXTENDS, REFERENCE)}
    settings = {"name": layer.merged["name"]} | _differing(own, released.settings)
    # What they took out would come back with `extends`.
    for part in released.settings["parts"].keys() - layer.merged["parts"].keys():
        settings.setdefault("parts", {})[part] = {"enabled": False}
    for kind in released.settings["deductions"].keys() - layer.merged.get("deductions", {}).keys():
        settings.setdefault("deductions", {})[kind] = 0

    files = own_files(layer, msgspec.convert(layer.merged, Settings))
    added = {name: path.read_bytes() for name, path in files.items() if name not in released.files}
    changed = [
        name
        for name, digest in released.files.items()
        if name not in files or short_digest(files[name]) != digest
    ]
    return InstructorsChanges(settings, added, changed)


def _differing(theirs: Tables, ours: Tables) -> Tables:
    found = {}
    for key, value in theirs.items():
        if isinstance(value, dict) and isinstance(ours.get(key), dict):
            if inner := _differing(value, ours[key]):
                found[key] = inner
        elif value != ours.get(key):
            found[key] = value
    return found
