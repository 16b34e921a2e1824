"""Builds the Docker image on first use, and tags it by a hash of what goes into it."""

import io
import platform
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

from docker.errors import APIError, ImageNotFound
from docker.types import LogConfig
from filelock import FileLock

from grader.errors import UserError
from grader.sandbox import layers
from grader.sandbox.docker_engine import engine, remove_unstarted
from grader.sandbox.environment import DATA, MACHINES, PACKAGES, Image, fingerprint
from grader.settings.sandbox import SandboxSettings
from grader.support.paths import cache_dir

REPOSITORY = "mlp-grader-sandbox"
VERSIONS = ("python", "numpy")
DOCKERFILE = f"""\
FROM {{base}}
USER 0
COPY {PACKAGES[1:]} {PACKAGES}
COPY {DATA[1:]} {DATA}
RUN ["python3", "-c", "import compileall, os; \
compileall.compile_dir(os.path.dirname(os.__file__), quiet=2, workers=0); \
compileall.compile_dir('{PACKAGES}', quiet=2, workers=0)"]
"""


def check(client: Any, settings: SandboxSettings) -> dict[str, Any]:
    """The engine's description of itself, if it can run the sandbox."""
    info: dict[str, Any] = client.info()
    if "BuildahVersion" in info:
        raise UserError(
            "The engine is Podman, which refuses one of the sandbox's limits: "
            "use Docker, or --sandbox bubblewrap."
        )
    if info["OSType"] != "linux":
        raise UserError("Docker is set to Windows containers: switch it to Linux containers.")
    if info["Architecture"] not in MACHINES:
        raise UserError(f"The sandbox needs an x86-64 or ARM64 engine, not {info['Architecture']}.")
    if settings.runtime and settings.runtime not in info["Runtimes"]:
        raise UserError(
            f"Docker has no runtime '{settings.runtime}': install it, or remove [sandbox] runtime."
        )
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
            print("Building the sandbox's image. This is done once.", file=sys.stderr)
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
    changes = [f'LABEL {key}="{value}"' for key, value in versions.items()]
    with _archive(folders) as archive:
        said = client.api.import_image_from_data(archive, REPOSITORY, tag, changes)
    if '"error"' in said:
        raise APIError(said)


def _base(client: Any, name: str) -> str:
    try:
        return str(client.images.get(name).id)
    except ImageNotFound:
        try:
            return str(client.images.pull(name).id)
        except APIError as error:
            raise UserError(
                f"Docker could not pull {name} ({error.explanation}): check the network, "
                "or name an image that it has in [sandbox] base_image."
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
    python = python_of(client, base)
    packages = layers.packages_layer(settings, (".".join(python.split(".")[:2]), machine))
    with _archive({PACKAGES: packages, DATA: data}, DOCKERFILE.format(base=base)) as archive:
        client.images.build(
            fileobj=archive,
            custom_context=True,
            tag=name,
            labels=layers.versions(packages, python),
            network_mode="none",
            rm=True,
            forcerm=True,
        )


@contextmanager
def _archive(folders: Mapping[str, Path], dockerfile: str = "") -> Iterator[IO[bytes]]:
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
            if dockerfile:
                member = tarfile.TarInfo("Dockerfile")
                member.size = len(dockerfile)
                archive.addfile(member, io.BytesIO(dockerfile.encode()))
        file.seek(0)
        yield file
