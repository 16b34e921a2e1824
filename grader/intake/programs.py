"""The programs and libraries that open archives for us, and that a machine may lack."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path


def bsdtar() -> str | None:
    """The program that reads rar files. It is the `tar` that comes with macOS and Windows."""
    windows = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "tar.exe")
    own = {"darwin": "/usr/bin/tar", "win32": str(windows)}.get(sys.platform, "bsdtar")
    return shutil.which("bsdtar") or shutil.which(own)


def has_py7zr() -> bool:
    """The student kit does without it: on a new Python it needs a C compiler."""
    return find_spec("py7zr") is not None


def readers() -> str:
    """Changes when this machine can open more, so that what it refused is graded again."""
    return " ".join(["bsdtar"] * bool(bsdtar()) + ["py7zr"] * has_py7zr())
