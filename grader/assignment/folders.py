"""Finds, reads and writes the folders of an assignment."""

from pathlib import Path

from grader.errors import UserError
from grader.messages import msg
from grader.results import Files
from grader.support.paths import bundled

SETTINGS_FILE = "assignment.toml"
SHEET_SUFFIX = ".ngrams"


def bundled_names() -> list[str]:
    return sorted(file.parent.name for file in bundled("assignments").glob(f"*/{SETTINGS_FILE}"))


def bundled_name(folder: Path) -> str | None:
    """Its name, if this resolved path is one of the bundled assignments."""
    return folder.name if folder.parent == bundled("assignments").resolve() else None


def find_assignment(name: str | Path) -> Path:
    """The folder of that name, or else the bundled assignment's."""
    for folder in (Path(name), bundled("assignments") / name):
        if (folder / SETTINGS_FILE).is_file():
            return folder
    raise UserError(
        msg(
            "grading.no-assignment",
            name=name,
            file=SETTINGS_FILE,
            bundled=", ".join(bundled_names()),
        )
    )


def is_course_file(name: str | Path) -> bool:
    """Whether a command was given a course, in place of an assignment or an output folder."""
    path = Path(name)
    return path.suffix.lower() == ".toml" and path.name != SETTINGS_FILE and not path.is_dir()


def names_in(folder: Path) -> list[str]:
    """The files of one of the author's own folders, without hidden and compiled ones."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [
        path.as_posix()
        for path in paths
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    ]


def read_folder(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in names_in(folder)}


def write_folder(folder: Path, files: Files) -> None:
    """For names that are the author's or ours: nothing keeps a student's inside the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
