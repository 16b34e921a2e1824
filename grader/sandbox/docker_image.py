"""Builds the Docker image on first use, and tags it by a hash of what goes into it."""

import platform
import sys
import tarfile
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

from docker.errors import APIError, DockerException, ImageNotFound
from docker.types import LogConfig
from filelock import FileLock

from grader.errors import UserError
from grader.messages import msg, tell
from grader.sandbox import layers
from grader.sandbox.docker_engine import engine, remove_unstarted
from grader.sandbox.environment import DATA, MACHINES, PACKAGES, Image, fingerprint
from grader.settings.sandbox import SandboxSettings
from grader.support.paths import cache_dir

REPOSITORY = "mlp-grader-sandbox"
VERSIONS = ("python", "numpy")
COMPILE = (
    "import compileall, os; "
    "[compileall.compile_dir(folder, quiet=2, workers=0) "
    f"for folder in (os.path.dirname(os.__file__), '{PACKAGES}')]"
)


def check(client: Any, settings: SandboxSettings) -> dict[str, Any]:
    """The engine's description of itself, if it can run the sandbox."""
    info: dict[str, Any] = client.info()
    if "BuildahVersion" in info:  # Podman 4.3 does not take the limit on the number of files
        raise UserError(msg("docker.podman"))
    if info["OSType"] != "linux":
        raise UserError(msg("docker.windows-containers"))
    if info["Architecture"] not in MACHINES:
        raise UserError(msg("docker.other-architecture", found=info["Architecture"]))
    if settings.runtime and settings.runtime not in info["Runtimes"]:
        raise UserError(msg("docker.no-runtime", runtime=settings.runtime))
    return info


def ensure(settings: SandboxSettings, files: Mapping[str, Path], contents: str) -> Image:
    with engine() as client:
        machine = check(client, settings)["Architecture"]
        remove_unstarted(client)
        local = sys.platform == "linux" and machine == platform.machine()
        local = local and not settings.base_image
        default = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
        base = layers.host_python() if local else _base(client, settings.base_image or default)
        tag = fingerprint(layers.FORMAT, base, layers.requirements(settings), contents)
        name = f"{REPOSITORY}:{tag}"
        with suppress(ImageNotFound):
            return _described(client, name, local)
        with FileLock(cache_dir() / f"image-{tag}.lock"):
            with suppress(ImageNotFound):
                return _described(client, name, local)
            print(tell("docker.building"), file=sys.stderr)
            if local:
                _import(client, tag, layers.local_layers(settings, files, contents))
            else:
                _build(client, name, base, machine, settings, layers.data_layer(files, contents))
        return _described(client, name, local)


def _described(client: Any, name: str, local: bool) -> Image:
    labels = client.api.inspect_image(name)["Config"]["Labels"]
    return Image(name, {key: labels[key] for key in VERSIONS}, own_python=not local)


def _import(client: Any, tag: str, folders: Mapping[str, Path]) -> None:
    versions = layers.versions(folders[PACKAGES], platform.python_version())
    with _archive(folders) as archive:
        said = client.api.import_image_from_data(archive, REPOSITORY, tag, _labels(versions))
    if '"error"' in said:
        raise APIError(said)


def _base(client: Any, name: str) -> str:
    """The id of an image, pulled if need be. The user's login is used only if it is asked for."""
    with suppress(ImageNotFound):
        return str(client.images.get(name).id)
    advice = msg("docker.or-name-an-image")
    try:
        return str(client.images.pull(name, auth_config={}).id)
    except APIError as error:
        cause = error.explanation
    try:
        with warnings.catch_warnings(action="ignore"):  # of a helper that is missing
            return str(client.images.pull(name).id)
    except APIError as error:
        raise UserError(
            msg("docker.cannot-pull", name=name, explanation=error.explanation, advice=advice)
        ) from error
    except (DockerException, ValueError, KeyError) as error:  # the helper failed, or gave no JSON
        raise UserError(
            msg("docker.cannot-pull-without-login", name=name, cause=cause, advice=advice)
        ) from error


def python_of(client: Any, image: str) -> str:
    ask = "import platform, sys; assert sys.version_info >= (3, 11), 'needs Python 3.11 or later'; "
    ask += "print(platform.python_version())"
    # The SDK reads the output from the log, and only from a log of this kind or journald's.
    log = LogConfig(type="json-file")
    said: bytes = client.containers.run(
        image, entrypoint=["python3", "-c", ask], network_mode="none", remove=True, log_config=log
    )
    return said.decode().strip()


def _build(
    client: Any, name: str, base: str, machine: str, settings: SandboxSettings, data: Path
) -> None:
    """Copy the layers into a container of the base, compile them there, and keep the result.

    Not with a Dockerfile: the SDK has only the deprecated builder, for which it asks every
    credential helper, and fails if one is missing or has expired.
    """
    python = python_of(client, base)
    packages = layers.packages_layer(settings, (".".join(python.split(".")[:2]), machine))
    container = client.containers.create(
        base,
        entrypoint=["python3", "-c", COMPILE],
        user="0",
        network_mode="none",
        use_config_proxy=False,  # or the user's proxies and their passwords would be in the image
    )
    try:
        with _archive({PACKAGES: packages, DATA: data}) as archive:
            container.put_archive("/", archive)
        container.start()
        if status := container.wait(timeout=None)["StatusCode"]:
            raise APIError(f"compiling the image's packages ended with status {status}")
        repository, _, tag = name.partition(":")
        container.commit(repository, tag, changes=_labels(layers.versions(packages, python)))
    finally:
        container.remove(v=True, force=True)


def _labels(versions: Mapping[str, str]) -> list[str]:
    return [f'LABEL {key}="{value}"' for key, value in versions.items()]


@contextmanager
def _archive(folders: Mapping[str, Path]) -> Iterator[IO[bytes]]:
    def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mode = member.mode & 0o755 | (0o555 if member.isdir() else 0o444)
        # Compiled modules are valid for their source's time in whole seconds, rounded down.
        member.mtime = int(member.mtime)
        return member

    with tempfile.TemporaryFile(dir=cache_dir()) as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            for place, folder in folders.items():
                # The root layer already has the folders on which the others go.
                tops = sorted(folder.iterdir()) if "/" in folders else [folder]
                for top in tops:
                    name = PurePosixPath(place[1:], top.relative_to(folder))
                    archive.add(top, str(name), filter=owned_by_root)
        file.seek(0)
        yield file
