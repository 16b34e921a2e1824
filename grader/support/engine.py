"""Names the grader's own code, so that what older code worked out is not used again."""

import hashlib
import os
from functools import cache
from pathlib import Path

import grader

BUNDLED = ("assignments", "reference", "templates", "docker")
"""A wheel has these inside the package, and a checkout beside it."""
SOURCES = (".py", ".ini", ".json")


def engine_version() -> str:
    """The version with a digest of the code, which an upgrade from git changes too."""
    return f"{grader.__version__}+{code_digest(Path(grader.__file__).parent)}"


@cache
def code_digest(package: Path) -> str:
    """The same for a checkout and its wheel, whatever their place, dates or line endings."""
    sources = {}
    for folder, folders, files in os.walk(package):
        inside = Path(folder).relative_to(package)
        left_out = ("__pycache__", *(() if inside.parts else BUNDLED))
        folders[:] = [name for name in folders if name not in left_out and name[0] != "."]
        for name in files:
            if name.endswith(SOURCES) and name[0] != ".":
                sources[(inside / name).as_posix()] = Path(folder, name).read_bytes()
    digest = hashlib.sha256()
    for name, source in sorted(sources.items()):
        digest.update(b"%b\0%b\0" % (name.encode(), source.replace(b"\r\n", b"\n")))
    return digest.hexdigest()[:12]
