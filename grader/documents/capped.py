"""Runs the readers of students' files in a child process, under caps on CPU time and memory.

The child stays warm from one file to the next.
"""

import atexit
import os
import subprocess
import threading
from contextlib import suppress
from functools import cache
from typing import IO, Any, TypeVar

import msgspec

from grader.documents.model import Cause, Unreadable
from grader.errors import GraderFault, fault_if_killed
from grader.results import Record
from grader.support.children import Watch, python_running

T = TypeVar("T")


class Caps(Record, frozen=True):
    file_seconds: float = 15
    hand_in_seconds: float = 45
    memory: int = 768 * 2**20
    wall_seconds: float = 600


class Reply(Record, frozen=True):
    value: msgspec.Raw = msgspec.Raw(b"\xc0")
    seconds: float = 0
    cause: Cause | None = None
    fault: str = ""


def send(stream: IO[bytes], value: object) -> None:
    frame = msgspec.msgpack.encode(value)
    stream.write(len(frame).to_bytes(4))
    stream.write(frame)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(stream.read(4))
    frame = stream.read(size)
    if not size or len(frame) < size:
        raise EOFError
    return frame


class Reader:
    """The child process. It is replaced after any abnormal end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self.process: Any = None
        """The interpreter itself: on Windows the child is only a virtual environment's launcher."""

    def start(self) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self.stop()
            self._child = subprocess.Popen(
                python_running("from grader.documents.child import serve; serve()"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._child

    def stop(self) -> None:
        child, self._child, self.process = self._child, None, None
        if child is not None:
            child.kill()
            with suppress(OSError), child:  # closes the pipes and waits
                pass

    def ask(self, job: str, name: str, data: bytes, caps: Caps) -> Reply:
        with self._lock:
            try:
                return self._exchange((job, name, data), caps)
            except BaseException:
                self.stop()
                raise

    def _exchange(self, request: object, caps: Caps) -> Reply:
        import psutil

        try:
            child = self.start()
            assert child.stdin and child.stdout
            if self.process is None:
                self.process = psutil.Process(msgspec.msgpack.decode(receive(child.stdout)))
        except (OSError, EOFError, psutil.Error) as error:
            raise GraderFault(f"The process that reads reports did not start: {error!r}") from None
        reply = None
        watch = Watch(self.process.pid, caps.file_seconds, caps.memory, caps.wall_seconds)
        with watch, suppress(OSError, EOFError):
            send(child.stdin, request)
            reply = msgspec.msgpack.decode(receive(child.stdout), type=Reply)
        if watch.passed == "wall":
            raise GraderFault("The process that reads reports stalled: the machine is overloaded.")
        if reply is None and not watch.passed:
            with suppress(subprocess.TimeoutExpired):
                fault_if_killed("The process that reads reports", child.wait(5))
        if reply is None or watch.passed:
            self.stop()
            return Reply(seconds=watch.seconds, cause=watch.passed or "damaged")
        if watch.memory > caps.memory / 2:  # or the next file would pay for this one
            self.stop()
        return reply


@cache
def reader_of(pid: int) -> Reader:
    """One for each process: a forked worker must not share its parent's pipes."""
    reader = Reader()
    atexit.register(lambda: reader.stop() if os.getpid() == pid else None)
    return reader


def start_reader() -> None:
    """Let the child start while the caller does something else."""
    reader_of(os.getpid()).start()


class Budget:
    """The time that one hand-in's files may take."""

    def __init__(self, caps: Caps | None = None) -> None:
        self.caps = caps or Caps()
        self.seconds_left = self.caps.hand_in_seconds

    def run(self, job: str, name: str, data: bytes, result: type[T]) -> T:
        """Run one of the child's jobs on a file. Raises Unreadable."""
        if self.seconds_left <= 0:
            raise Unreadable("time")
        reply = reader_of(os.getpid()).ask(job, name, data, self.caps)
        self.seconds_left -= reply.seconds
        if reply.fault:
            raise GraderFault(f"Cannot read {name}: {reply.fault}. Install the grader again.")
        if reply.cause:
            raise Unreadable(reply.cause)
        return msgspec.msgpack.decode(reply.value, type=result)
