"""An assignment, as the rest of the grader sees it."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from grader.assignment.folders import SETTINGS_FILE, SHEET_SUFFIX, read_folder
from grader.assignment.layers import Layer
from grader.assignment.names.name_table import TABLE_FILE, NameTable
from grader.assignment.own_messages import message_files, read_messages
from grader.assignment.starter import emptied_files
from grader.results import Files, digest_of
from grader.settings import LANGUAGES, Language, Settings, Text
from grader.settings.sandbox import SandboxSettings
from grader.support.paths import located

# Nothing in these can change an outcome.
NOT_JUDGING = (SETTINGS_FILE, "messages/", "variants/", "demo/", "guide/", "README.md")


@dataclass(frozen=True)
class Assignment:
    folder: Path
    """Holds all its files. With `extends` it is a merged copy, in which nothing is written."""
    settings: Settings
    layers: tuple[Layer, ...] = field(default=(), kw_only=True)
    """The author's folder, then those that it extends. A worker or a kit does without them."""

    @property
    def home(self) -> Path:
        """The author's own folder."""
        return self.layers[0].folder if self.layers else self.folder

    @property
    def reference(self) -> Path:
        return (self.folder / self.settings.reference).resolve()

    @cached_property
    def starter(self) -> Files:
        """The files of starter/, or with no such folder, the reference with its regions emptied."""
        return read_folder(self.folder / "starter") or emptied_files(
            read_folder(self.reference), self.settings.code.names, self.reference
        )

    @cached_property
    def translations(self) -> dict[Language, Files]:
        """For each language, the files of starter.LANGUAGE/, which replace those of the starter."""
        return {each: read_folder(self.folder / f"starter.{each}") for each in LANGUAGES}

    @cached_property
    def starters(self) -> Files:
        """The starter and its translations, by their path in the assignment's folder."""
        files = {f"starter/{name}": data for name, data in self.starter.items()}
        for language, translated in self.translations.items():
            files |= {f"starter.{language}/{name}": data for name, data in translated.items()}
        return files

    @cached_property
    def given(self) -> Files:
        """What every student was given: the starters, and the sheets of which it keeps hashes."""
        sheets = sorted(self.folder.rglob(f"*{SHEET_SUFFIX}"))
        return {
            **self.starters,
            **{file.relative_to(self.folder).as_posix(): file.read_bytes() for file in sheets},
        }

    @cached_property
    def guest(self) -> Files:
        """The assignment's modules that run in the sandbox. Students can read them."""
        return read_folder(self.folder / "guest")

    @cached_property
    def course_names(self) -> NameTable | None:
        """With `[names]`: what the course calls the names that checks use."""
        file = self.folder / TABLE_FILE
        return NameTable.from_module(file.read_bytes()) if self.settings.names else None

    @cached_property
    def messages(self) -> dict[str, Text]:
        texts: dict[str, Text] = {}
        for file in message_files(self.folder):
            texts |= read_messages(file)
        return texts

    @cached_property
    def files_digest(self) -> str:
        """Of the files that can change an outcome, wherever the reference lies."""
        files = {
            name: content
            for name, content in read_folder(self.folder).items()
            if not name.startswith(NOT_JUDGING)
            and self.reference not in (self.folder / name).parents
        }
        reference = read_folder(self.reference).items()
        return digest_of(files | {f"../{name}": content for name, content in reference})

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever an outcome could: not with points, scale, language or wording."""
        files = {"": self.files_digest.encode()}
        settings: list[object] = [self.settings.code, self.settings.sandbox]
        for name, part in self.settings.parts.items():
            if part.requires:
                settings.append(replace(part.requires, advice=Text(en="")))
                paths = (self.data_of(name) or {}).items()
                files |= {n: p.read_bytes() for n, p in paths if n in part.requires.secret_data}
        files[SETTINGS_FILE] = msgspec.json.encode(settings)
        return digest_of(files)

    @cached_property
    def sandbox(self) -> SandboxSettings:
        """[sandbox], with what the judged parts require."""
        settings = self.settings.sandbox
        for part, needs in self.settings.requirements.items():
            paths = (self.data_of(part) or {}).items()
            settings = replace(
                settings,
                packages=settings.packages + needs.packages,
                preload=settings.preload + needs.modules,
                data=(*settings.data, *(str(path) for name, path in paths if name in needs.data)),
                env=settings.env | needs.env,
            )
        return settings

    def data_of(self, part: str) -> dict[str, Path] | None:
        """Where the files that a part requires are, or None if some are missing."""
        if not (needs := self.settings.parts[part].requires):
            return {}
        for entry in needs.data_from:
            folder = located(self.folder, entry)
            paths = {name: folder / name for name in (*needs.data, *needs.secret_data)}
            if all(path.is_file() for path in paths.values()):
                return paths
        return None

    def without(self, parts: Collection[str]) -> Self:
        """The same, with these parts switched off."""
        off = {name: replace(self.settings.parts[name], enabled=False) for name in parts}
        settings = replace(self.settings, parts=self.settings.parts | off)
        return dataclasses.replace(self, settings=settings)
