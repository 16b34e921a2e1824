"""What a student's processes use, as the kernel tells it. Linux only."""

import os
import time
from contextlib import suppress
from typing import NamedTuple


class Usage(NamedTuple):
    others_cpu: float
    """Seconds of all but the main process, whose own clock is finer."""
    memory: int
    running: bool
    """Whether any thread has a core, or is queueing for one."""
    ended: bool
    shielded: bool
    """Whether one has undone its place as the kernel's first victim when memory runs out."""


def proc(path: str) -> bytes:
    """A short file of /proc. The supervisor reads so many that `open` would show in its time."""
    descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)


def status(task: int | str) -> list[str]:
    """The fields of a `stat` file from the third on. The second, a name, may hold anything."""
    return proc(f"{task}/stat").rpartition(b")")[2].decode().split()


def resident(fields: list[str]) -> int:
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE")


def oom_score(pid: int) -> int:
    return int(proc(f"{pid}/oom_score_adj"))


def cpu_clock(pid: int) -> float:
    """What `clock_getcpuclockid` would give, which Python does not offer."""
    return time.clock_gettime(~pid << 3 | 2)


def reap(group: int) -> None:
    """Wait until this process has no child left in the group."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)


def usage(group: int, main: int, shared: int) -> Usage:
    """`shared` is the memory that each process has from the template, and is not charged for."""
    ticks, memory, running, ended, shielded = 0, 0, False, False, False
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):  # noqa: PTH208
        with suppress(OSError, IndexError, ValueError):  # it has just gone
            if os.getpgid(pid) != group:
                continue
            fields = status(pid)
            ticks += sum(map(int, fields[13:15] if pid == main else fields[11:15]))
            ended |= pid == group and fields[0] == "Z"
            threads = [status(f"{pid}/task/{task}") for task in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
            memory += max(0, max(map(resident, threads), default=0) - shared)
            running |= any(thread[0] in "RD" for thread in threads)
            shielded |= oom_score(pid) < 1000
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), memory, running, ended, shielded)
