"""An assignment's folder, loaded and validated."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.errors import UserError
from grader.messages import flatten
from grader.paths import bundled
from grader.results import Files, digest_of
from grader.settings import Settings, Text

T = TypeVar("T")

SETTINGS_FILE = "assignment.toml"
# Nothing in these can change an outcome.
NOT_JUDGING = (SETTINGS_FILE, "messages/", "variants/", "demo/", "guide/", "README.md")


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
        files[SETTINGS_FILE] = msgspec.json.encode((self.settings.code, self.settings.sandbox))
        return digest_of(files)


def bundled_names() -> list[str]:
    return sorted(file.parent.name for file in bundled("assignments").glob(f"*/{SETTINGS_FILE}"))


def load_assignment(name: str | Path) -> Assignment:
    """Load a folder, or else the bundled assignment of that name."""
    for folder in (Path(name), bundled("assignments") / name):
        if (folder / SETTINGS_FILE).is_file():
            settings = read_toml(folder / SETTINGS_FILE, lambda t: msgspec.convert(t, Settings))
            return Assignment(folder.resolve(), settings)
    raise UserError(
        f"There is no assignment '{name}': give a folder that holds {SETTINGS_FILE}, "
        f"or one of {', '.join(bundled_names())}."
    )


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files of one of the author's own folders, without hidden and compiled ones."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def read_toml(file: Path, convert: Callable[[dict[str, Any]], T]) -> T:
    """Parse and convert a TOML file. An error gives the file and the line."""
    try:
        source = file.read_text("utf-8-sig")
        return convert(tomllib.loads(source))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not in UTF-8, which TOML requires: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{file}: {error}. Correct the TOML syntax there.") from None
    except msgspec.ValidationError as error:
        line = _line_of(str(error), source)
        raise UserError(f"{file}, line {line}: {error}. Correct that setting.") from None


def _line_of(error: str, source: str) -> int:
    """Follow the keys that msgspec names down the file, to the last one that is there."""
    path = re.search(r"`\$([^`]*)`", error)
    keys = re.findall(r"[\w-]+", re.sub(r"\[[^\]]*\]", "", path[1])) if path else []
    keys += re.findall(r"unknown field `([^`]+)`", error)
    position = 0
    for key in keys:
        if found := re.compile(rf"(?<![\w-]){re.escape(key)}\s*[=.\]]").search(source, position):
            position = found.start()
    return source.count("\n", 0, position) + 1
