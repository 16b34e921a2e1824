"""Keeps the renamed assignment in the cache, as an ordinary one."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.assignment.folders import read_folder
from grader.assignment.layers import Layer
from grader.assignment.merged import merged_folder
from grader.assignment.names.folder import new_path, outline_in, renamed_files, renamed_settings
from grader.assignment.names.table import read_table
from grader.results import digest_of
from grader.settings import Settings
from grader.support.disk import swapped_in
from grader.support.engine import engine_version
from grader.support.paths import cache_dir


def renamed_assignment(
    layers: Sequence[Layer], sources: dict[str, Path], settings: Settings
) -> tuple[Path, Settings]:
    """Its folder and its settings. `sources` are the files of the merged folder.

    Renaming takes seconds, so a note in the cache says which folder these inputs gave.
    """
    files = {name: path.read_bytes() for name, path in sources.items()}
    table = read_table(layers, outline_in(files, settings))
    origins = {new_path(name, table): path for name, path in sources.items()}
    inputs = [engine_version(), settings.code, table, [*map(str, origins.values())]]
    key = digest_of({**files, "": msgspec.json.encode([*inputs, str(layers[0].folder)])})
    note = cache_dir() / f"renamed-{key[:24]}.json"
    with suppress(OSError, msgspec.DecodeError):
        place, digest = msgspec.json.decode(note.read_bytes(), type=tuple[str, str])
        if digest_of(read_folder(Path(place))) == digest:
            return Path(place), renamed_settings(settings, table)

    renamed = renamed_files(files, sources, settings, table)
    renamed = {new_path(name, table): data for name, data in renamed.items()}
    folder = merged_folder(origins, layers[0].folder, renamed)
    with suppress(OSError), swapped_in(note) as partial:
        partial.write_bytes(msgspec.json.encode([str(folder), digest_of(read_folder(folder))]))
    return folder, renamed_settings(settings, table)
