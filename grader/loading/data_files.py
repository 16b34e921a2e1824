"""The small files that a hand-in's code names, to be written beside it in the sandbox."""

import re
from collections.abc import Iterable

from grader.loading.sources import MAX_FILES
from grader.results import Files

MAX_DATA_BYTES = 5_000_000
"""All the data files that the code names, together."""

_FILE_NAME = re.compile(r"""["'/\\]([\w -]{1,100}+(?:\.\w{1,8}){1,2})(?=["'])""")
_QUOTED = re.compile(r"""(?=(["'])([\w ./\\:-]{1,200}+)\1)""")
_NOT_DATA = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".ipynb")


def data_files(files: Files, sources: Iterable[str]) -> dict[str, bytes]:
    """Each file whose name is in a string, at each path by which the code may open it."""
    text = "\n".join(sources)
    named = {name.casefold() for name in _FILE_NAME.findall(text)}
    paths = [p for p in files if _name(p) in named and not p.lower().endswith(_NOT_DATA)]
    strings = {string.replace("\\\\", "\\") for _, string in _QUOTED.findall(text if paths else "")}
    folders = {path.partition("/")[0] for path in files if "/" in path}
    found: dict[str, bytes] = {}
    room = MAX_DATA_BYTES
    for path in sorted(paths)[:MAX_FILES]:
        places = _places(path, sorted(strings)) - folders - found.keys() - (files.keys() - {path})
        size = len(files[path]) * len(places)
        if size <= room and len(found) < MAX_FILES:
            found |= dict.fromkeys(sorted(places), files[path])
            room -= size
    return found


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].casefold()


def _places(path: str, strings: list[str]) -> set[str]:
    """A file's own path and name, and how the code spells them, as Windows allows."""
    spelt = {string.casefold(): string for string in strings}
    parts = path.split("/")
    joined = [spelt.get(part.casefold(), part) for part in parts]  # as by `os.path.join`
    whole = [s for s in strings if _name(s) == _name(path) and not s.startswith(("/", "../"))]
    return {path, parts[-1], "/".join(joined), joined[-1], *(s.removeprefix("./") for s in whole)}
