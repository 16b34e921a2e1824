"""The socket on which the supervisor lends the host a child's pipe. Linux only.

A container has no mount of the host's. But a host that shares its kernel can reach the container's
files through /proc/PID/root, if that process runs under the host's own uid. So one does, for a
moment, before any student's bytes arrive.
"""

import os
import signal
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from .frames import Frame, Kind, read_frame

PR_SET_DUMPABLE = 4


def meet_host(setup: dict[str, Any]) -> socket.socket | None:
    """Say that the host may connect, and wait until it says that it has tried."""
    if "door" not in setup:  # standard input is then a Unix socket
        _greet()
        read_frame(partial(os.read, 0))
        return socket.socket(fileno=os.dup(0))
    path, uid, gid = setup["door"]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        Path(path).chmod(0o777)
        listener.listen(1)
        listener.setblocking(False)
        if (doorman := os.fork()) == 0:
            try:
                with suppress(OSError):  # a rootless engine may lack the uid, and does not need it
                    _become(uid, gid)
                _greet()
                signal.pause()
            finally:
                os._exit(0)
        read_frame(partial(os.read, 0))
        os.kill(doorman, signal.SIGKILL)
        os.waitpid(doorman, 0)
        try:
            return listener.accept()[0]
        except OSError:
            return None


def _greet() -> None:
    os.write(1, Frame(Kind.READY).pack())


def _become(uid: int, gid: int) -> None:
    from .confine import prctl

    os.setresgid(gid, gid, gid)
    os.setresuid(uid, uid, uid)
    prctl(PR_SET_DUMPABLE, 1)
