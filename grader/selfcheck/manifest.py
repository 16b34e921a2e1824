"""What a kit knows of its assignment, beside the public checks."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from grader.assignment import Assignment
from grader.results import Files, Record
from grader.settings import Language, Settings

MANIFEST_FILE = "kit.msgpack"
ASSIGNMENT_FOLDER = "assignment"


class Manifest(Record, frozen=True):
    settings: Settings
    starter: dict[str, bytes]
    """Not kept as files: a student could edit that copy by mistake, and it is never graded."""
    digest: str
    """Of the kit's folder as it was written, to tell whether someone has worked in it."""
    translations: dict[Language, dict[str, bytes]] = {}


@dataclass(frozen=True)
class KitAssignment(Assignment):
    manifest: Manifest

    @cached_property
    def starter(self) -> Files:
        return self.manifest.starter

    @cached_property
    def translations(self) -> dict[Language, Files]:
        return dict(self.manifest.translations)


def read_manifest(engine: Path) -> Manifest:
    return msgspec.msgpack.decode((engine / MANIFEST_FILE).read_bytes(), type=Manifest)


def kit_assignment(engine: Path) -> Assignment:
    manifest = read_manifest(engine)
    return KitAssignment(engine / ASSIGNMENT_FOLDER, manifest.settings, manifest)
