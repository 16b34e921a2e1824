"""The socket on which the supervisor lends the host a child's pipe. Linux only.

A container has no mount of the host's. But a host that shares its kernel can reach the container's
files through /proc/PID/root, if that process runs under the host's own uid. So one does, for a
moment, before any student's bytes arrive.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from .frames import Frame, FrameKind, read_frame

PR_SET_DUMPABLE = 4


def meet_host(setup: dict[str, Any]) -> socket.socket | None:
    """Gives None if the host cannot come in. Every call then goes through the supervisor."""
    if "lending_socket" not in setup:  # standard input is then a Unix socket
        _let_host_try()
        return socket.socket(fileno=os.dup(0))
    path, uid, gid = setup["lending_socket"]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.setblocking(False)
        with suppress(OSError):
            listener.bind(path)
            Path(path).chmod(0o777)
            listener.listen(1)
        with _process_of(uid, gid):
            _let_host_try()
        try:
            return listener.accept()[0]
        except OSError:
            return None


def _let_host_try() -> None:
    """Say that the host may connect, and wait until it says that it has tried."""
    os.write(1, Frame(FrameKind.READY).pack())
    read_frame(partial(os.read, 0))


@contextmanager
def _process_of(uid: int, gid: int) -> Iterator[None]:
    """It may fail: a rootless engine lacks the uid, and its user can come in without it."""
    ours, theirs = socket.socketpair()
    if (pid := os.fork()) == 0:
        try:
            from .confine import prctl

            ours.close()
            os.setresgid(gid, gid, gid)
            os.setresuid(uid, uid, uid)
            prctl(PR_SET_DUMPABLE, 1)
            theirs.send(b"!")
            theirs.recv(1)
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        ours.recv(1)
        yield
    os.waitpid(pid, 0)
