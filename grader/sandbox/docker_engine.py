"""The back end `docker`: one container for each worker, spoken to over its standard streams."""

import os
import platform
import secrets
import socket
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import requests
from docker.client import DockerClient
from docker.errors import DockerException
from docker.types import LogConfig

from grader.errors import UserError
from grader.messages import msg
from grader.sandbox.environment import FOLDER, PYTHON_ARGUMENTS, Environment
from grader.sandbox.guest.frames import read_exactly
from grader.sandbox.links import START_SECONDS, Link, SupervisedLink

LABEL = "mlp-grader.sandbox"
OWNER = "mlp-grader.owner"
"""A label: the process that made the container, as `pid@host`."""
ANSWER_SECONDS = 30
"""An engine that takes longer to give its version, or to remove a container, has hung."""
CAPABILITIES = ("SETUID", "SETGID", "KILL", "DAC_OVERRIDE", "FOWNER")
"""For the supervisor, to give each child a uid and to clear up after it. The child has none."""
SCRATCH = ("/tmp", "/dev/shm", "/dev/mqueue")
"""All the places where a child can write."""
OWN_MEMORY_MB = 2048
"""Room for the supervisor and the preloaded modules, in the container's own limit.

The supervisor measures memory 20 times a second, and that limit stands behind it. Many processes
that allocate at once could reach it first and have the kernel end the supervisor. The hand-in is
then tried once more and stays ungraded, and the next one gets a new container.
"""
HOST_THREADS = 16
"""For each process, under another runtime: gVisor takes about 11, and dies if refused one."""
CHUNK = struct.Struct("!BxxxI")
STANDARD_ERROR = 2


@contextmanager
def engine() -> Iterator[Any]:
    """A client of the engine that the `docker` command would use. Its errors become ours."""
    try:
        client = DockerClient.from_env(timeout=ANSWER_SECONDS)
    except (DockerException, OSError) as error:
        remote = os.environ.get("DOCKER_HOST", "").startswith(("tcp:", "ssh:"))
        if "Permission denied" in str(error) and not remote:
            fix = msg("docker.join-group")
        elif remote or "API version" not in str(error):  # the latter was not even called
            fix = msg("docker.check-host", cause=str(error).splitlines()[0])
        elif sys.platform == "linux":
            fix = msg("docker.install")
        else:
            fix = msg("docker.install-desktop")
        raise UserError(msg("docker.no-answer", fix=fix)) from error
    client.api.timeout = START_SECONDS
    try:
        yield client
    except DockerException as error:
        cause = " ".join(str(getattr(error, "explanation", None) or error).split())
        raise UserError(msg("docker.refused", cause=cause)) from error
    except requests.RequestException as error:
        raise UserError(msg("docker.stopped")) from error
    finally:
        client.close()


def remove_unstarted(client: Any) -> None:
    """A grader killed between creating and starting a container leaves it; any other goes alone."""
    for found in client.api.containers(all=True, filters={"label": LABEL, "status": "created"}):
        pid, _, host = found["Labels"].get(OWNER, "").partition("@")
        orphan = host == platform.node() and not psutil.pid_exists(int(pid))
        if orphan or found["Created"] < time.time() - START_SECONDS:
            with suppress(DockerException):
                client.api.remove_container(found["Id"])


def connect(environment: Environment) -> Link:
    stream = ContainerStream(environment)
    user = (os.getuid(), os.getgid()) if sys.platform == "linux" else (0, 0)
    greeting = environment.greeting(
        "supervisor",
        isolation="uids",
        folder=FOLDER,
        scratch=SCRATCH,
        lending_socket=(stream.socket_path, *user),
    )
    return SupervisedLink(stream, greeting)


class ContainerStream:
    """The engine closes the container's input when we go, however we go, and then removes it."""

    def __init__(self, environment: Environment) -> None:
        self._output = bytearray()
        self._errors = b""
        # No other process has this name, should the engine's pids be another machine's.
        self.socket_path = f"/tmp/{secrets.token_hex(16)}"
        with engine() as client:
            self._api = client.api
            self.container: str = _create(self._api, environment)
            try:
                streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                self._attached = self._api.attach_socket(self.container, streams)
                self._api.start(self.container)
            except BaseException:
                self._remove()
                raise
        # Over a Unix or TCP socket the SDK gives a file; over a named pipe or TLS, the socket.
        self._socket = getattr(self._attached, "_sock", self._attached)
        # A named pipe heeds its timeout when it is read as a file, and not in `recv`.
        self._reader = self._socket.makefile("rb")

    def send(self, data: bytes, timeout: float) -> None:
        _io(self._socket.settimeout, timeout)
        _io(self._socket.sendall, data)

    def read(self, size: int) -> bytes:
        while not self._output:
            stream, length = CHUNK.unpack(read_exactly(self._receive, CHUNK.size))
            chunk = read_exactly(self._receive, length)
            if stream == STANDARD_ERROR:
                self._errors = (self._errors + chunk)[-4096:]
            else:
                self._output += chunk
        taken = bytes(self._output[:size])
        del self._output[:size]
        return taken

    def _receive(self, size: int) -> bytes:
        received: bytes = _io(self._reader.read, size)
        return received

    def lender(self) -> socket.socket | None:
        """Through /proc: see guest/lending_socket.py. There is no way into a virtual machine."""
        if sys.platform != "linux":
            return None
        with suppress(DockerException, OSError, ValueError, psutil.Error):
            first = psutil.Process(self._api.inspect_container(self.container)["State"]["Pid"])
            for process in (first, *first.children()):
                lender = socket.socket(socket.AF_UNIX)
                if lender.connect_ex(f"/proc/{process.pid}/root{self.socket_path}") == 0:
                    return lender
                lender.close()
        return None

    def close(self) -> str:
        self._remove()
        with suppress(OSError):  # or closing the reader would wait for a thread that is in it
            _io(self._socket.shutdown, socket.SHUT_RDWR)
        response = getattr(self._attached, "_response", self._attached)
        for end in (self._reader, response, self._socket):
            with suppress(OSError):
                _io(end.close)
        return self._errors.decode(errors="replace")

    def _remove(self) -> None:
        self._api.timeout = ANSWER_SECONDS
        with suppress(DockerException, OSError):
            self._api.remove_container(self.container, force=True)
        self._api.close()


def _io(operation: Callable[..., Any], *arguments: object) -> Any:
    try:
        return operation(*arguments)
    except Exception as error:  # the errors of a named pipe are not OSErrors
        raise OSError(str(error)) from error


def _create(api: Any, environment: Environment) -> str:
    limits = environment.settings
    memory = f"{2 * limits.memory_mb + 2 * limits.scratch_mb + OWN_MEMORY_MB}m"
    host = api.create_host_config(
        auto_remove=True,
        network_mode="none",
        ipc_mode="none",
        read_only=True,
        tmpfs=dict.fromkeys(SCRATCH[:2], f"nosuid,nodev,exec,{environment.tmpfs}"),
        cap_drop=["ALL"],
        cap_add=list(CAPABILITIES),
        security_opt=["no-new-privileges"],
        # Backstops. The child's own limits come first, and explain themselves.
        mem_limit=memory,
        memswap_limit=memory,
        pids_limit=(limits.processes + 64) * (HOST_THREADS if limits.runtime else 1),
        log_config=LogConfig(type="none"),
        runtime=limits.runtime,
        init=False,
    )
    created = api.create_container(
        environment.image.name,
        entrypoint=["python3", *PYTHON_ARGUMENTS],
        environment=environment.variables,
        user="0",
        working_dir="/",
        hostname="sandbox",
        stdin_open=True,
        network_disabled=True,  # spares the engine two helper programs
        labels={LABEL: environment.id, OWNER: f"{os.getpid()}@{platform.node()}"},
        healthcheck={"test": ["NONE"]},
        host_config=host,
        use_config_proxy=False,
    )
    return str(created["Id"])
