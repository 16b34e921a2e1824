"""Puts together a LaTeX report that is split over several files of the hand-in."""

import posixpath
import re

from grader.documents.formats import suffix_of
from grader.results import Files
from grader.support.text import decode, fold

INCLUDE = re.compile(r"\\%|%[^\r\n]*|\\(?:input|include|subfile)\s?\{([^{}\n]{1,200})\}")
MAX_DEPTH = 10


def with_includes(files: Files) -> Files:
    """The same files, with each included one moved to its place. Only names are looked up."""
    left = {fold(name): name for name in files if suffix_of(name) == ".tex"}
    if len(left) < 2:
        return files
    result = {name: data for name, data in files.items() if suffix_of(name) != ".tex"}

    def expand(name: str, folder: str, depth: int) -> str:
        def include(found: re.Match[str]) -> str:
            if found[1] is None or depth > MAX_DEPTH:
                return found[0]
            path = fold(posixpath.normpath(posixpath.join(folder, found[1].strip())))
            # Each file is taken once, so neither a loop nor a doubling chain can grow.
            target = left.pop(path.removesuffix(".tex") + ".tex", None)
            return f"\n{expand(target, folder, depth + 1)}\n" if target else ""

        return INCLUDE.sub(include, decode(files[name]))

    for name in sorted(left.values(), key=lambda name: b"\\documentclass" not in files[name]):
        if left.pop(fold(name), None):
            result[name] = expand(name, posixpath.dirname(name), 0).encode()
    return result
