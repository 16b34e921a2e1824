"""The folders that an image is made of: Python, the packages and the data files.

Each is made once, on the host, in the cache. None needs a container registry, and no container
needs a network: uv downloads the packages here.
"""

import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from filelock import FileLock

from grader.errors import UserError
from grader.sandbox.environment import DATA, PACKAGES, PYTHON, fingerprint
from grader.settings.sandbox import SandboxSettings
from grader.support.paths import cache_dir

FORMAT = 2
"""Raise it when a layer is made in another way, so that old ones are not used."""
LEFT_OUT = (
    *("site-packages", "dist-packages", "sitecustomize.py", "test", "idlelib", "turtledemo"),
    *("ensurepip", "config-3*", "_tkinter*", "_test*", "*.opt-[12].pyc"),
)
WHEEL_LIBRARIES = (
    *("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libm.so.6", "libdl.so.2", "librt.so.1"),
    *("libpthread.so.0", "libutil.so.1", "libresolv.so.2", "libexpat.so.1", "libgomp.so.1"),
)
"""What compiled packages expect of any Linux system."""


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder that any uid can read. It is whole or absent, however many graders want it."""
    folder = cache_dir() / "sandbox" / name
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                draft = Path(f"{folder}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                make(draft)
                for path in (draft, *draft.rglob("*")):
                    path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
                draft.rename(folder)
    return folder


def host_python() -> str:
    """Names this machine's Python and the C library under it."""
    return fingerprint(FORMAT, sys.version, platform.machine(), platform.libc_ver())


def local_layers(
    settings: SandboxSettings, files: Mapping[str, Path], contents: str
) -> dict[str, Path]:
    """A whole root file system from this machine's Python, by where each folder goes."""
    return {
        "/": cached(f"python-{host_python()}", _copy_python),
        PACKAGES: packages_layer(settings),
        DATA: data_layer(files, contents),
    }


def _copy_python(root: Path) -> None:
    executable = Path(sys.executable).resolve()
    if executable.parent.with_name("pyvenv.cfg").exists():  # a copy, which may not find its library
        executable = Path(vars(sys)["_base_executable"]).resolve()
    library = Path(os.__file__).parent
    home = root / PYTHON.lstrip("/")
    copy = home / sys.platlibdir / library.name
    ignore = shutil.ignore_patterns(*LEFT_OUT)
    shutil.copytree(library, copy, ignore=ignore, ignore_dangling_symlinks=True)
    for folder in ("proc", "dev", "tmp", f"{PYTHON}/lib", f"{PYTHON}/bin", PACKAGES, DATA):
        (root / folder.lstrip("/")).mkdir(parents=True, exist_ok=True)
    shutil.copy(executable, home / "bin/python3")

    modules = [library / "lib-dynload" / file.name for file in copy.glob("lib-dynload/*.so")]
    listing = _linked([executable], LD_PRELOAD=" ".join(WHEEL_LIBRARIES)) + _linked(modules)
    for name, path in re.findall(r"(?m)^\s+(?:(.+?) => )?(/.+) \(0x", listing):
        # One place serves those found by the search path and those named from `$ORIGIN/../lib`.
        # The first of each name wins, as when Python itself loads them.
        if not (target := home / "lib" / Path(name or path).name).exists():
            shutil.copy(path, target)
    # The dynamic loader is looked for at a fixed path.
    for path in set(re.findall(r"(?m)^\s+(/\S+/ld-[^/\s]+) ", listing)):
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    # The root is read-only, so what is not compiled now would be compiled at every start.
    command = [sys.executable, "-I", "-m", "compileall", "-qq", "-j0", str(copy)]
    subprocess.run(command, capture_output=True, check=False)


def _linked(files: list[Path], **variables: str) -> str:
    command = ["ldd", *map(str, files)]
    return subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True
    ).stdout


def requirements(settings: SandboxSettings) -> list[str]:
    """The assignment's packages, and numpy at the judge's version unless they name another."""
    pinned = any(re.match(r"(?i)numpy\s*[=<>~!]", package) for package in settings.packages)
    return sorted({*settings.packages, *([] if pinned else [f"numpy=={np.__version__}"])})


def packages_layer(settings: SandboxSettings, target: tuple[str, str] | None = None) -> Path:
    """`target` is the image's Python version and processor, when they are not this machine's."""
    wanted = requirements(settings)

    def install(folder: Path) -> None:
        from uv import find_uv_bin

        command = [find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--link-mode=copy"]
        command += ["--python", sys.executable, "--target", str(folder)]
        if target:
            command += ["--python-version", target[0], "--only-binary=:all:"]
            command += ["--python-platform", f"{target[1]}-manylinux_2_28"]
        else:
            command += ["--compile-bytecode"]
        # Not in the working folder, which may be a student's and hold a uv.toml.
        done = subprocess.run([*command, "--", *wanted], cwd=folder.parent, capture_output=True)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[:400]
            raise UserError(
                f"The sandbox's packages could not be installed ({cause}). Check [sandbox] "
                "packages and the network; UV_DEFAULT_INDEX names another package index."
            )

    return cached(f"packages-{fingerprint(FORMAT, target or host_python(), wanted)}", install)


def data_layer(files: Mapping[str, Path], contents: str) -> Path:
    def copy(folder: Path) -> None:
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)

    return cached(f"data-{contents}", copy)


def versions(packages: Path, python: str) -> dict[str, str]:
    (numpy,) = importlib.metadata.distributions(name="numpy", path=[str(packages)])
    return {"python": python, "numpy": numpy.version}
