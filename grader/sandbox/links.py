"""The host's end of the connection to a supervisor."""

import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from grader.errors import GraderFault
from grader.sandbox.guest.frames import Frame, Kind, read_frame

START_SECONDS = 300
GRACE_SECONDS = 60
"""How long past a call's own limits a silent sandbox is waited for."""


class Link(Protocol):
    def ask(self, call: Frame) -> Frame:
        """Raises GraderFault if the sandbox itself fails."""

    def drop(self) -> None:
        """Have the student's process and files removed, without waiting for it."""

    def alive(self) -> bool: ...

    def close(self) -> None: ...


class Stream(Protocol):
    """Standard input and output of a process, here or in a container."""

    def send(self, data: bytes, timeout: float) -> None:
        """The timeout also holds for the reads that follow."""

    def read(self, size: int) -> bytes: ...

    def close(self) -> str:
        """End the process. Gives what it wrote to standard error."""


class SupervisedLink:
    def __init__(self, stream: Stream, greeting: bytes) -> None:
        self.stream = stream
        self._open = True
        self._exchange(greeting, START_SECONDS)

    def ask(self, call: Frame) -> Frame:
        return self._exchange(call.pack(), call.wall + GRACE_SECONDS)

    def drop(self) -> None:
        if self._open:
            try:
                self.stream.send(Frame(Kind.DROP).pack(), GRACE_SECONDS)
            except OSError:
                self.close()

    def alive(self) -> bool:
        with suppress(GraderFault):
            self._exchange(Frame(Kind.READY).pack(), GRACE_SECONDS)
        return self._open

    def close(self) -> None:
        self._shut()

    def _shut(self) -> str:
        """Only once, even if a worker that is told to end closes the link during a call."""
        was_open, self._open = self._open, False
        return self.stream.close() if was_open else ""

    def _exchange(self, data: bytes, timeout: float) -> Frame:
        if not self._open:
            raise GraderFault("The sandbox has stopped. Run again to grade what is left.")
        try:
            self.stream.send(data, timeout)
            return read_frame(self.stream.read)
        except (OSError, EOFError, ValueError) as error:
            cause = last_line(self._shut()) or str(error) or "its connection closed"
            raise GraderFault(f"The sandbox stopped: {cause}") from error
        except BaseException:  # after Ctrl-C, this call's answer would be taken for the next one's
            self.close()
            raise


class ProcessStream:
    """A supervisor on this machine. It ends when its input does, so it cannot outlive us."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=self._errors,
                env=env,
                start_new_session=True,
            )
        self._reader = self._socket.makefile("rb")

    def send(self, data: bytes, timeout: float) -> None:
        if timeout != self._socket.gettimeout():
            self._socket.settimeout(timeout)
        self._socket.sendall(data)

    def read(self, size: int) -> bytes:
        return self._reader.read(size)

    def close(self) -> str:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.close()
        self._socket.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with self._errors:
            self._errors.seek(0)
            return self._errors.read().decode(errors="replace")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()
