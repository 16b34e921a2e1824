"""An assignment with all that it reads from the disk, for workers that share none with us."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.assignment import Assignment, read_folder
from grader.errors import UserError
from grader.intake.limits import MB
from grader.messages import msg
from grader.pipeline.requirements import insist
from grader.sandbox import Backend
from grader.sandbox.preparation import data_files
from grader.settings import Settings
from grader.support.paths import located

MAX_SIZE = 1_000 * MB
FOLDER = "assignment"


class Bundle(Struct, frozen=True):
    backend: Backend
    settings: Settings
    """Their paths lead to where the files are unpacked."""
    files: dict[str, bytes]
    """By path from the assignment's folder."""


def pack(assignment: Assignment, backend: Backend) -> bytes:
    insist(assignment, "docker")  # the data must be here; modules need only be on the workers
    data_files(assignment.sandbox, assignment.folder)  # refuses data that would give away secrets
    folder, settings = assignment.folder, assignment.settings
    paths: dict[str, Path] = {}

    def moved(entry: str | Path, only: Iterable[Path] | None = None) -> str:
        """What lies outside stays outside, under its own name, by which students' code reads it."""
        path = located(folder, entry)
        if path.is_relative_to(folder) and ".." not in path.parts:
            place = path.relative_to(folder)
        else:
            place = Path("..", f"outside-{len(paths)}", path.resolve().name)
        for file in filter(Path.is_file, [path, *path.rglob("*")] if only is None else only):
            paths[(place / file.relative_to(path)).as_posix()] = file
        return place.as_posix()

    parts = dict(settings.parts)
    for name, part in settings.parts.items():
        found = assignment.data_of(name)
        if part.requires and found:
            first, path = next(iter(found.items()))
            place = moved(path.parents[len(Path(first).parts) - 1], found.values())
            parts[name] = replace(part, requires=replace(part.requires, data_from=(place,)))
    sandbox = replace(settings.sandbox, data=tuple(map(moved, settings.sandbox.data)))
    if (size := sum(path.stat().st_size for path in paths.values())) > MAX_SIZE:
        raise UserError(msg("cluster.data-too-large", size=size // MB, max_size=MAX_SIZE // MB))

    files = read_folder(folder) | {name: path.read_bytes() for name, path in paths.items()}
    files |= {f"../reference/{name}": d for name, d in read_folder(assignment.reference).items()}
    settings = replace(settings, parts=parts, sandbox=sandbox, reference="../reference")
    return msgspec.msgpack.encode(Bundle(backend, settings, files))


def unpack(encoded: bytes, root: Path) -> tuple[Assignment, Backend]:
    bundle = msgspec.msgpack.decode(encoded, type=Bundle)
    folder = root.resolve() / FOLDER
    folder.mkdir()
    for name, content in bundle.files.items():
        path = (folder / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Assignment(folder, bundle.settings), bundle.backend
