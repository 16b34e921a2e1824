"""The back end `bubblewrap`: Linux namespaces without an engine, as root or as any user."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from grader.errors import UserError
from grader.messages import msg
from grader.sandbox import layers
from grader.sandbox.environment import (
    FOLDER,
    MACHINES,
    PACKAGES,
    PYTHON,
    PYTHON_ARGUMENTS,
    Environment,
    Image,
    fingerprint,
)
from grader.sandbox.links import Link, ProcessStream, SupervisedLink, last_line
from grader.settings.sandbox import SandboxSettings

CAPABILITIES = ("CAP_SYS_ADMIN", "CAP_SETUID", "CAP_SETGID", "CAP_KILL")
"""Root's supervisor keeps these, to give each child its namespaces and uid. The child has none."""


def check() -> str:
    """Gives bubblewrap's version if it works here."""
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        raise UserError(msg("bubblewrap.needs-linux"))
    words = _bwrap({"/": "/"})
    done = subprocess.run([*words, words[0], "--version"], capture_output=True, text=True)
    if done.returncode:
        raise UserError(msg("bubblewrap.cannot-run", cause=last_line(done.stderr)))
    return done.stdout.strip()


def ensure(settings: SandboxSettings, files: Mapping[str, Path], contents: str) -> Image:
    if settings.runtime or settings.base_image:
        raise UserError(msg("bubblewrap.needs-docker"))
    check()
    folders = layers.local_layers(settings, files, contents)
    return Image(
        fingerprint([folder.name for folder in folders.values()]),
        layers.versions(folders[PACKAGES], platform.python_version()),
        mounts={place: str(folder) for place, folder in folders.items()},
    )


def connect(environment: Environment) -> Link:
    return start(command(environment), environment)


def command(environment: Environment) -> list[str]:
    variables = [word for pair in environment.variables.items() for word in ("--setenv", *pair)]
    scratch = ["--tmpfs", "/tmp"]  # the template's: each child mounts its own over it
    python = [f"{PYTHON}/bin/python3", *PYTHON_ARGUMENTS]
    return [*_bwrap(environment.image.mounts), *scratch, *variables, *python]


def start(words: list[str], environment: Environment) -> Link:
    greeting = environment.greeting("supervisor", isolation="namespaces", folder=FOLDER, scratch=[])
    return SupervisedLink(ProcessStream(words, {}), greeting)


def _bwrap(mounts: Mapping[str, str]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise UserError(msg("bubblewrap.not-installed"))
    words = [program, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    words += ["--unshare-cgroup-try", "--as-pid-1", "--new-session", "--hostname", "sandbox"]
    words += ["--chdir", "/", "--cap-drop", "ALL"]
    if os.getuid() == 0:
        words += [word for capability in CAPABILITIES for word in ("--cap-add", capability)]
    else:
        words += ["--unshare-user"]
    for place, folder in mounts.items():
        words += ["--ro-bind", folder, place]
    # Not `--dev`, whose terminals an ordinary user's child would own.
    words += ["--tmpfs", "/dev", "--dir", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
    for device in ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"):
        words += ["--dev-bind", device, device]
    return [*words, "--remount-ro", "/dev", "--proc", "/proc"]
