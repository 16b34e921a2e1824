"""Puts the files of an assignment and of those that it extends together, in one folder.

The folder is in the cache, under a digest of its contents. So the judge, the kit and the cluster
see an ordinary assignment, and need know nothing of `extends`.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.assignment.folders import SETTINGS_FILE, names_in, write_folder
from grader.assignment.layers import REFERENCE, Layer
from grader.errors import UserError
from grader.results import Files, digest_of
from grader.settings import LANGUAGES, Settings
from grader.support.paths import cache_dir

SOURCES_FILE = "sources.json"
"""Beside the merged folder: where each of its files came from."""
NOT_ITS_OWN = (SETTINGS_FILE, "gradebook.sqlite", "_selfcheck")
"""These mark a subfolder as another assignment, an output folder or a kit."""
MERGED_PATH = re.compile(r"extended-([0-9a-f]{24})[/\\]assignment")


def sources_of(layers: Sequence[Layer], settings: Settings) -> dict[str, Path]:
    """Each file of the merged folder, and the author's file that it is a copy of."""
    sources: dict[str, Path] = {}
    for depth, layer in enumerate(reversed(layers)):
        if REFERENCE in layer.own:  # another solution altogether
            sources = {n: path for n, path in sources.items() if not n.startswith(f"{REFERENCE}/")}
        own = own_files(layer, settings)
        for name in _outdated_translations(own):
            sources.pop(name, None)
        for name, path in own.items():
            if depth and name.startswith("messages/"):
                # A later file's messages win, one by one, and ~ sorts last.
                sources[f"messages/{'~' * depth}{name.removeprefix('messages/')}"] = path
            elif name in sources and path.name != "__init__.py" and not path.stat().st_size:
                del sources[name]
            else:
                sources[name] = path
    return sources


def _outdated_translations(own: Iterable[str]) -> Iterator[str]:
    """An inherited translation does not outlive the file of the starter that it translates."""
    for folder, _, name in (each.partition("/") for each in own):
        if folder == "starter":
            yield from (f"starter.{language}/{name}" for language in LANGUAGES)


def own_files(layer: Layer, settings: Settings) -> dict[str, Path]:
    """One layer's files but its settings, with its reference under reference/."""
    folder = layer.folder
    names = names_in(folder)
    foreign = {
        Path(*Path(name).parts[:at])
        for name in names
        for at, part in enumerate(Path(name).parts)
        if at and part in NOT_ITS_OWN
    }
    left_out = [folder / REFERENCE, layer.reference, *(folder / each for each in foreign)]
    paths = [folder / name for name in names if name != SETTINGS_FILE]
    paths += _data_in(folder, settings)
    files = {
        path.relative_to(folder).as_posix(): path
        for path in paths
        if not any(place in path.parents for place in left_out)
    }
    return files | {f"{REFERENCE}/{n}": layer.reference / n for n in names_in(layer.reference)}


def _data_in(folder: Path, settings: Settings) -> Iterator[Path]:
    """The data that the settings name, which may be hidden files, or lie behind a link."""
    entries = list(settings.sandbox.data)
    for needs in (part.requires for part in settings.parts.values() if part.requires):
        names = (*needs.data, *needs.secret_data)
        entries += [f"{place}/{name}" for place in needs.data_from for name in names]
    for path in (folder / entry for entry in entries):
        if path.is_relative_to(folder) and ".." not in path.parts:
            yield from filter(Path.is_file, [path, *path.rglob("*")])


def merged_folder(sources: dict[str, Path], home: Path, files: Files | None = None) -> Path:
    """Make it, unless it is there and whole. `home` is the folder that the user named.

    `files` is what it holds, where that is not what the sources do.
    """
    files = files or {name: path.read_bytes() for name, path in sources.items()}
    origins = json.dumps({"": str(home)} | {name: str(path) for name, path in sources.items()})
    files = {f"assignment/{name}": data for name, data in files.items()}
    files |= {SOURCES_FILE: origins.encode()}
    try:
        place = cache_dir().resolve() / f"extended-{digest_of(files)[:24]}"
        if not _holds(place, files):
            _write(place, files)
    except OSError as error:
        raise UserError(
            f"{home} could not be put together with the assignment that it extends: {error}. "
            "Check the free disk space, or set GRADER_CACHE to another folder."
        ) from None
    return place / "assignment"


def _holds(place: Path, files: dict[str, bytes]) -> bool:
    """A cleaner of caches may have removed some, and a missing check would change grades."""
    try:
        same = all((place / name).read_bytes() == data for name, data in files.items())
    except FileNotFoundError:
        return False
    return same and files.keys() >= set(names_in(place))


def _write(place: Path, files: dict[str, bytes]) -> None:
    from filelock import FileLock

    with FileLock(place.with_suffix(".lock")):
        if not _holds(place, files):
            shutil.rmtree(place, ignore_errors=True)
            # Only its owner can enter a temporary folder, and it holds the hidden checks.
            draft = Path(tempfile.mkdtemp(prefix="draft-", dir=place.parent))
            write_folder(draft, files)
            draft.rename(place)


def with_authors_paths(text: str) -> str:
    """Rewrite a message so that it names the author's files, and not their copies in the cache."""
    for digest in set(MERGED_PATH.findall(text)):
        with suppress(OSError, ValueError):  # another machine's
            place = cache_dir().resolve() / f"extended-{digest}"
            origins: dict[str, str] = json.loads((place / SOURCES_FILE).read_bytes())
            for name in sorted(origins, key=len, reverse=True):
                text = text.replace(str(place / "assignment" / name), origins[name])
    return text
