"""An assignment's folder, loaded and validated."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.messages import flatten
from grader.results import Files, digest_of
from grader.settings import Settings, Text
from grader.settings.reading import place_in, read_toml
from grader.settings.sandbox import SandboxSettings
from grader.support.paths import bundled, located

SETTINGS_FILE = "assignment.toml"
SHEET_SUFFIX = ".ngrams"
# Nothing in these can change an outcome.
NOT_JUDGING = (SETTINGS_FILE, "messages/", "variants/", "demo/", "guide/", "README.md")
DEDUCTIONS = ("missing-import",)
NOT_IN_A_NAME = '/\\:*?"<>|'


@dataclass(frozen=True)
class Assignment:
    folder: Path
    settings: Settings

    @property
    def reference(self) -> Path:
        return (self.folder / self.settings.reference).resolve()

    @cached_property
    def starter(self) -> Files:
        return read_folder(self.folder / "starter")

    @cached_property
    def given(self) -> Files:
        """What every student was given: the starter, and the sheets of which it keeps hashes."""
        sheets = sorted(self.folder.rglob(f"*{SHEET_SUFFIX}"))
        return {
            **{f"starter/{name}": data for name, data in self.starter.items()},
            **{file.relative_to(self.folder).as_posix(): file.read_bytes() for file in sheets},
        }

    @cached_property
    def guest(self) -> Files:
        """The assignment's modules that run in the sandbox. Students can read them."""
        return read_folder(self.folder / "guest")

    @cached_property
    def messages(self) -> dict[str, Text]:
        texts: dict[str, Text] = {}
        for file in sorted(self.folder.glob("messages/*.toml")):
            texts |= read_toml(file, lambda tables: dict(flatten(tables)))
        return texts

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever an outcome could: not with points, scale, language or wording."""
        files = {
            name: content
            for name, content in read_folder(self.folder).items()
            if not name.startswith(NOT_JUDGING)
        }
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

    def without(self, parts: Collection[str]) -> "Assignment":
        """The same, with these parts switched off."""
        off = {name: replace(self.settings.parts[name], enabled=False) for name in parts}
        return Assignment(self.folder, replace(self.settings, parts=self.settings.parts | off))


def bundled_names() -> list[str]:
    return sorted(file.parent.name for file in bundled("assignments").glob(f"*/{SETTINGS_FILE}"))


def load_assignment(name: str | Path) -> Assignment:
    """Load a folder, or else the bundled assignment of that name."""
    for folder in (Path(name), bundled("assignments") / name):
        if (folder / SETTINGS_FILE).is_file():
            settings = read_toml(folder / SETTINGS_FILE, lambda t: msgspec.convert(t, Settings))
            return _guarded(_coherent(Assignment(folder.resolve(), settings)))
    raise UserError(
        f"There is no assignment '{name}': give a folder that holds {SETTINGS_FILE}, "
        f"or one of {', '.join(bundled_names())}."
    )


def _coherent(assignment: Assignment) -> Assignment:
    """A setting that names something must name something that is there, or it does nothing."""
    settings, code = assignment.settings, assignment.settings.code

    def refuse(why: str, *keys: str) -> NoReturn:
        raise UserError(f"{place_in(assignment.folder / SETTINGS_FILE, keys)}: {why}.")

    if not settings.name.strip() or set(settings.name) & set(NOT_IN_A_NAME):
        refuse(f"`name` goes into file names. Give one without any of {NOT_IN_A_NAME}", "name")
    for kind in settings.deductions.keys() - set(DEDUCTIONS):
        refuse(
            f"there is no deduction '{kind}'. Choose {', '.join(DEDUCTIONS)}", "deductions", kind
        )
    for name in code.methods.keys() - set(code.names):
        refuse(f"{name} is not in `names`. Add it there, or correct it", "code", "methods", name)
    modules = {("adapter",): code.adapter} | {("supplied", n): m for n, m in code.supplied.items()}
    for keys, module in modules.items():
        if module and f"{module}.py" not in assignment.guest:
            refuse(f"there is no guest/{module}.py. Write it, or correct the name", "code", *keys)
    if not any(part.enabled and part.points for part in settings.parts.values()):
        refuse("no part carries points. Give one some, or switch one on", "parts")
    return assignment


def _guarded(assignment: Assignment) -> Assignment:
    """The reference and secret data must lie where nothing takes them to students."""
    folder = assignment.folder
    shared = [located(folder, entry) for entry in assignment.settings.sandbox.data]
    if any(assignment.reference.is_relative_to(place.resolve()) for place in shared):
        raise UserError(
            f"{place_in(folder / SETTINGS_FILE, ['sandbox', 'data'])}: students could read "
            f"{assignment.reference}. Put what they may read in a folder of its own, and list that."
        )
    for name, part in assignment.settings.parts.items():
        paths = assignment.data_of(name) or {}
        for secret in paths.keys() & set(part.requires.secret_data if part.requires else ()):
            path = paths[secret].resolve()
            exposed = any(path.is_relative_to(place.resolve()) for place in (folder, *shared))
            if exposed and not path.is_relative_to(folder / "hidden"):
                where = place_in(folder / SETTINGS_FILE, ["parts", name, "requires", "secret_data"])
                raise UserError(f"{where}: students could read {path}. Move it into hidden/.")
    return assignment


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files of one of the author's own folders, without hidden and compiled ones."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def write_folder(folder: Path, files: Files) -> None:
    """For names that are the author's or ours: nothing keeps a student's inside the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
