"""Gets a back end ready, once for a whole class."""

import hashlib
import platform
from pathlib import Path

import numpy as np

from grader.errors import GraderFault, UserError
from grader.messages import msg
from grader.sandbox.environment import DATA, Backend, Environment, Image, fingerprint, guest_sources
from grader.sandbox.warm import Sandbox
from grader.settings.sandbox import FOR_STAFF, SandboxSettings
from grader.support.paths import cache_dir, located


def prepare(backend: Backend, settings: SandboxSettings, folder: Path) -> Environment:
    """Check the engine, and build the image if it is not there. `folder` is the assignment's."""
    files = data_files(settings, folder)
    contents = fingerprint({name: _digest(path) for name, path in files.items()})
    data = {name: f"{DATA}/{name}" for name in files}
    try:
        if backend == "none":
            image = Image("", {"python": platform.python_version(), "numpy": np.__version__})
            data = {name: str(path) for name, path in files.items()}
        elif backend == "docker":
            from grader.sandbox import docker_image

            image = docker_image.ensure(settings, files, contents)
        else:
            from grader.sandbox import bubblewrap

            image = bubblewrap.ensure(settings, files, contents)
    except OSError as error:
        raise UserError(msg("machine.cannot-build", error=str(error))) from error
    sources = guest_sources()
    identity = fingerprint(backend, image.name, image.versions, contents, sources)
    environment = Environment(backend, settings, identity, image, sources, data)
    if backend != "none":
        _try_once(environment)
    return environment


def _try_once(environment: Environment) -> None:
    """A sandbox that cannot start should stop the command, not fail one student after another."""
    settings = environment.settings
    key = fingerprint(environment.image.name, settings.preload, settings.env, settings.runtime)
    mark = cache_dir() / f"started-{key}"
    if not mark.exists():
        with Sandbox(environment) as sandbox:
            try:
                sandbox.link.alive()
            except GraderFault as fault:
                if isinstance(fault.__cause__, UserError):  # the engine's, with its own remedy
                    raise fault.__cause__ from None
                raise UserError(
                    msg("machine.check-packages", cause=str(fault).rstrip("."))
                ) from fault
        mark.touch()


def data_files(settings: SandboxSettings, folder: Path) -> dict[str, Path]:
    """Each data file, by its name in the student's folder."""
    folder = folder.resolve()
    files: dict[str, Path] = {}
    for entry in settings.data:
        path = located(folder, entry)
        if not path.exists():
            raise UserError(f"There is no {path}: add it, or take it out of [sandbox] data.")
        inside = path.is_relative_to(folder) and ".." not in path.parts
        name = path.relative_to(folder) if inside else Path(path.resolve().name)
        for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
            if any(file.resolve().is_relative_to(folder / secret) for secret in FOR_STAFF):
                raise UserError(
                    f"[sandbox] data would let students read {file}: "
                    "put what they may read in a folder of its own, and list that."
                )
            files[(name / file.relative_to(path)).as_posix()] = file.resolve()
    return files


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
