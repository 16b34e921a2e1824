"""Keeps the renamed assignment in the cache, as an ordinary one."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.assignment.folders import read_folder
from grader.assignment.layers import REFERENCE, Layer
from grader.assignment.merged import merged_folder, sources_of
from grader.assignment.names.folder import (
    new_path,
    outline_in,
    reference_for_checks,
    renamed_files,
    renamed_settings,
)
from grader.assignment.names.name_table import NameTable
from grader.assignment.names.outline import Outline
from grader.assignment.names.table import read_table
from grader.results import Files, digest_of
from grader.settings import Settings
from grader.settings.names import NAMES
from grader.support.disk import swapped_in
from grader.support.engine import engine_version
from grader.support.paths import cache_dir


def renamed_assignment(layers: Sequence[Layer], settings: Settings) -> tuple[Path, Settings]:
    """Its folder and its settings.

    Renaming takes seconds, so a note in the cache says which folder these inputs gave.
    """
    table = read_table(layers, _outline(layers, settings))
    merged = sources_of(layers, settings)
    files, sources = _read(merged), _without_replaced(merged, layers, table)
    reference = {name: path for name, path in merged.items() if name.startswith(f"{REFERENCE}/")}
    origins = reference | {new_path(name, table): path for name, path in sources.items()}
    inputs = [engine_version(), settings.code, table, [*map(str, origins.values())]]
    key = digest_of({**files, "": msgspec.json.encode([*inputs, str(layers[0].folder)])})
    note = cache_dir() / f"renamed-{key[:24]}.json"
    with suppress(OSError, msgspec.DecodeError):
        place, digest = msgspec.json.decode(note.read_bytes(), type=tuple[str, str])
        if digest_of(read_folder(Path(place))) == digest:
            return Path(place), renamed_settings(settings, table)

    renamed = renamed_files({name: files[name] for name in sources}, sources, settings, table)
    renamed = {new_path(name, table): data for name, data in renamed.items()}
    renamed |= reference_for_checks({name: files[name] for name in reference}, table)
    folder = merged_folder(origins, layers[0].folder, renamed)
    with suppress(OSError), swapped_in(note) as partial:
        partial.write_bytes(msgspec.json.encode([str(folder), digest_of(read_folder(folder))]))
    return folder, renamed_settings(settings, table)


def _read(sources: dict[str, Path]) -> Files:
    return {name: path.read_bytes() for name, path in sources.items()}


def _outline(layers: Sequence[Layer], settings: Settings) -> Outline:
    """Of the layers below the first table. Those above it may already use the course's names."""
    below = [layer for layer in layers if not layer.merged.get(NAMES)] or layers[-1:]
    graded = [*settings.code.names, *settings.code.supplied]
    outline = outline_in(_read(sources_of(below, settings)), graded)
    undefined = [n for n in graded if n not in (*outline.classes, *outline.functions)]
    outline.functions += [name for name in undefined if name not in settings.names.values()]
    return outline


def _without_replaced(
    sources: dict[str, Path], layers: Sequence[Layer], table: NameTable
) -> dict[str, Path]:
    """A course's own `starter/dense.py` replaces the inherited file that would take its name."""
    own = [layer.folder for layer in layers[:-1] if layer.merged.get(NAMES)]
    kept = {
        new_path(name, table): name
        for name, path in sources.items()
        if Path(new_path(name, table)).name == path.name
        if any(path == folder / name for folder in own)
    }
    return {n: path for n, path in sources.items() if kept.get(new_path(n, table), n) == n}
