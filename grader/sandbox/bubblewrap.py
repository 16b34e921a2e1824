"""The back end `bubblewrap`: Linux namespaces without an engine, as root or as any user."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from grader.errors import UserError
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
        raise UserError("bubblewrap needs Linux on x86-64 or ARM64: use --sandbox docker.")
    command = _command({"/": "/"})
    done = subprocess.run([*command, command[0], "--version"], capture_output=True, text=True)
    if done.returncode:
        raise UserError(
            f"bubblewrap cannot run here ({last_line(done.stderr)}): have an administrator "
            "allow user namespaces, or use --sandbox docker."
        )
    return done.stdout.strip()


def ensure(settings: SandboxSettings, files: Mapping[str, Path], contents: str) -> Image:
    if settings.runtime or settings.base_image:
        raise UserError(
            "[sandbox] runtime and base_image need Docker: use --sandbox docker, or remove them."
        )
    check()
    folders = layers.local_layers(settings, files, contents)
    return Image(
        fingerprint([folder.name for folder in folders.values()]),
        layers.versions(folders[PACKAGES], platform.python_version()),
        mounts={place: str(folder) for place, folder in folders.items()},
    )


def connect(environment: Environment) -> Link:
    command = _command(environment.image.mounts)
    command += ["--tmpfs", "/tmp"]  # each child mounts its own over it
    for name, value in environment.variables.items():
        command += ["--setenv", name, value]
    command += [f"{PYTHON}/bin/python3", *PYTHON_ARGUMENTS]
    greeting = environment.greeting("supervisor", isolation="namespaces", folder=FOLDER, scratch=[])
    return SupervisedLink(ProcessStream(command, {}), greeting)


def _command(mounts: Mapping[str, str]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise UserError(
            "bubblewrap is not installed: install that package, or use --sandbox docker."
        )
    command = [program, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    command += ["--unshare-cgroup-try", "--as-pid-1", "--new-session", "--hostname", "sandbox"]
    command += ["--chdir", "/", "--cap-drop", "ALL"]
    if os.getuid() == 0:
        command += [word for capability in CAPABILITIES for word in ("--cap-add", capability)]
    else:
        command += ["--unshare-user"]
    for place, folder in mounts.items():
        command += ["--ro-bind", folder, place]
    return [*command, "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
