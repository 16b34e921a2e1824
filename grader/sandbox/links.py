"""The host's end of the connection to a supervisor."""

import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from grader.errors import GraderFault
from grader.sandbox.guest.frames import LENGTH, Frame, FrameKind, read_frame
from grader.sandbox.shortcut import Shortcut

START_SECONDS = 300
GRACE_SECONDS = 60
"""How long past a call's own limits a silent sandbox is waited for."""


class Link(Protocol):
    def ask(self, call: Frame) -> Frame:
        """Raises GraderFault if the sandbox itself fails."""

    def drop(self) -> None:
        """Have the student's process and files removed, without waiting for it."""

    def alive(self) -> bool:
        """Whether a new process, which has met no student, is there to be asked."""

    def close(self) -> None: ...


class Stream(Protocol):
    """Standard input and output of a process, here or in a container."""

    def send(self, data: bytes, timeout: float) -> None:
        """The timeout also holds for the reads that follow."""

    def read(self, size: int) -> bytes: ...

    def lender(self) -> socket.socket | None:
        """A Unix socket to the process, if there can be one."""

    def close(self) -> str:
        """End the process. Gives what it wrote to standard error."""


class SupervisedLink:
    def __init__(self, stream: Stream, greeting: bytes) -> None:
        self.stream = stream
        self._open = True
        self._shortcut = Shortcut(None)
        self._exchange(greeting, START_SECONDS)
        self._shortcut = Shortcut(stream.lender())
        self._exchange(Frame(FrameKind.READY).pack(), START_SECONDS)

    def ask(self, call: Frame) -> Frame:
        try:
            reply, unsent = self._shortcut.call(LENGTH.pack(len(call.body)) + call.body)
        except BaseException:
            self.close()
            raise
        if reply is not None:
            return Frame(FrameKind.REPLY, reply)
        answer = self._exchange(call._replace(body=unsent).pack(), call.wall + GRACE_SECONDS)
        if answer.kind == FrameKind.REPLY:
            self._shortcut.borrow()
        return answer

    def drop(self) -> None:
        self._shortcut.give_back()
        if self._open:
            try:
                self.stream.send(Frame(FrameKind.DROP).pack(), GRACE_SECONDS)
            except OSError:
                self.close()

    def alive(self) -> bool:
        self._shortcut.give_back()
        with suppress(GraderFault):
            self._exchange(Frame(FrameKind.READY).pack(), GRACE_SECONDS)
            self._shortcut.borrow()
        return self._open

    def close(self) -> None:
        self._shut()

    def _shut(self) -> str:
        """Only once, even if a worker that is told to end closes the link during a call."""
        was_open, self._open = self._open, False
        self._shortcut.close()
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
        self._socket, their_input = socket.socketpair()
        self._output, their_output = socket.socketpair()
        with their_input, their_output:
            self.process = subprocess.Popen(
                command,
                stdin=their_input.fileno(),
                stdout=their_output.fileno(),
                stderr=self._errors,
                env=env,
                start_new_session=True,
            )
        self._reader = self._output.makefile("rb")

    def send(self, data: bytes, timeout: float) -> None:
        self._socket.settimeout(timeout)
        self._output.settimeout(timeout)
        self._socket.sendall(data)

    def read(self, size: int) -> bytes:
        return self._reader.read(size)

    def lender(self) -> socket.socket:
        """Nothing else comes back on the process's input."""
        return self._socket.dup()

    def close(self) -> str:
        for end in (self._socket, self._output):
            with end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self._reader.close()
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
