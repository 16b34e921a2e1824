"""The one child process in which libraries parse students' files, under caps.

Reports, pictures and archives all go through `call_capped`. The child stays warm from one file to
the next, is replaced after any abnormal end, and ends with its parent.
"""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import msgspec

from grader.errors import GraderFault, fault_if_killed
from grader.support.child_loop import ChildCall, ChildReply, receive, send
from grader.support.paths import HOME
from grader.support.watch import ProcessCaps, Watch

T = TypeVar("T")

WHO = "The process that reads students' files"
KEPT_BELOW = 384 * 2**20
"""A child that has grown past this is replaced, or the next file would pay for the last."""


class CappedResult(NamedTuple, Generic[T]):
    value: T | None
    """None if the call was stopped."""
    seconds: float
    """Of CPU time."""
    stopped: Literal["time", "memory", "crash"] | None = None
    """What the file did: it passed a cap, or made the function raise or the process die."""


def call_capped(
    function: str, arguments: tuple[object, ...], result: type[T], caps: ProcessCaps
) -> CappedResult[T]:
    """Call `function`, given as `module:name`, in the child. Values cross as MessagePack.

    What is not the file's doing raises GraderFault: a missing library, a stalled machine, or a
    child that was killed from outside.
    """
    module, _, name = function.partition(":")
    reply, stopped = capped_child().call(ChildCall(module, name, arguments), caps)
    value = None if stopped else msgspec.msgpack.decode(reply.value, type=result)
    return CappedResult(value, reply.seconds, stopped)


class CappedChild:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._popen: subprocess.Popen[bytes] | None = None
        self._modules: set[str] = set()
        self._imports_unanswered = 0
        self.process: Any = None
        """The interpreter itself: on Windows, Popen's is only a virtual environment's launcher."""

    def prepare(self, module: str) -> subprocess.Popen[bytes]:
        """Have the child start and import a module, without waiting. No file pays for that."""
        with self._lock:
            if self._popen is None or self._popen.poll() is not None:
                self.stop()
                self._popen = subprocess.Popen(
                    _python_running("from grader.support.child_loop import serve; serve()"),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            if module not in self._modules:
                assert self._popen.stdin
                send(self._popen.stdin, ChildCall(module))
                self._modules.add(module)
                self._imports_unanswered += 1
            return self._popen

    def stop(self) -> None:
        popen, self._popen, self.process = self._popen, None, None
        self._modules, self._imports_unanswered = set(), 0
        if popen is not None:
            popen.kill()
            with suppress(OSError), popen:  # closes the pipes and waits
                pass

    def call(
        self, call: ChildCall, caps: ProcessCaps
    ) -> tuple[ChildReply, Literal["time", "memory", "crash"] | None]:
        with self._lock:
            try:
                return self._exchange(self._ready(call.module), call, caps)
            except BaseException:
                self.stop()
                raise

    def _ready(self, module: str) -> subprocess.Popen[bytes]:
        import psutil

        try:
            popen = self.prepare(module)
            while self._imports_unanswered:
                reply = _reply_of(popen)
                self._imports_unanswered -= 1
                if reply.failure:
                    raise _broken(reply)
                self.process = psutil.Process(msgspec.msgpack.decode(reply.value))
        except (OSError, EOFError, psutil.Error) as error:
            raise GraderFault(f"{WHO} did not start: {error!r}") from None
        return popen

    def _exchange(
        self, popen: subprocess.Popen[bytes], call: ChildCall, caps: ProcessCaps
    ) -> tuple[ChildReply, Literal["time", "memory", "crash"] | None]:
        assert popen.stdin
        reply = None
        with Watch(self.process.pid, caps) as watch, suppress(OSError, EOFError):
            send(popen.stdin, call)
            reply = _reply_of(popen)
        if watch.passed == "wall":
            raise GraderFault(f"{WHO} stalled: the machine is overloaded.")
        if reply is None and not watch.passed:
            with suppress(subprocess.TimeoutExpired):
                fault_if_killed(WHO, popen.wait(5))
        if reply is None or watch.passed:
            self.stop()
            return ChildReply(seconds=watch.seconds), watch.passed or "crash"
        if reply.failure == "import":
            raise _broken(reply)
        if watch.memory > min(caps.memory / 2, KEPT_BELOW):
            self.stop()
        return reply, "time" if reply.seconds > caps.seconds else reply.failure


def capped_child() -> CappedChild:
    """This process's. A forked worker gets its own, and does not share its parent's pipes."""
    return _child_of(os.getpid())


@cache
def _child_of(pid: int) -> CappedChild:
    child = CappedChild()
    atexit.register(lambda: child.stop() if os.getpid() == pid else None)
    return child


def _reply_of(popen: subprocess.Popen[bytes]) -> ChildReply:
    assert popen.stdout
    return msgspec.msgpack.decode(receive(popen.stdout), type=ChildReply)


def _broken(reply: ChildReply) -> GraderFault:
    return GraderFault(f"{WHO} failed: {reply.error or reply.failure}. Install the grader again.")


def _python_running(statement: str) -> list[str]:
    """The command for a Python that imports this very package, which a kit does not install."""
    # The working folder may be a student's, so it is not on the path (-P), and the folder that
    # holds the package is there only until the package is found.
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); import grader; del sys.path[0]; "
    return [sys.executable, "-P", "-c", start + statement, str(HOME)]
