"""What a forked child gives up before it sees a student's bytes. Linux only."""

import ctypes
import errno
import os
import resource
import signal
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .frames import MB
from .usage import proc

LIBC = ctypes.CDLL(None, use_errno=True)
_ = LIBC.prctl, LIBC.capset  # looked up once, here, and not by each child
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
NEW_MOUNTS, NEW_IPC, NEW_USER, NEW_PIDS = 0x20000, 0x8000000, 0x10000000, 0x20000000
MS_NOSUID_NODEV, MS_NOEXEC, MS_BIND, MS_ALL_PRIVATE = 0x6, 0x8, 0x1000, 0x44000
OPEN_FILES = 256

MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""The column in the tables below, and the kernel's name for the instruction set."""
CLONE = (56, 220)
REFUSED = {
    # What outlives a process, or takes memory that no limit counts
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    # Ways to new privileges, to other processes, or into much of the kernel
    "unshare": (272, 97),
    "setns": (308, 268),
    "clone3": (435, 435),
    "ptrace": (101, 117),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "syslog": (103, 116),
}
IGNORED = {"setpgid": (109, 154), "setsid": (112, 157)}
"""These seem to work, but every process stays in the one group that a single signal ends."""


def call(function: str, *arguments: Any) -> None:
    wide = (ctypes.c_ulong(a) if isinstance(a, int) else a for a in arguments)
    if getattr(LIBC, function)(*wide) != 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def prctl(option: int, value: int, pointer: Any = 0) -> None:
    call("prctl", option, value, pointer, 0, 0)


def confine(setup: dict[str, Any], uid: int) -> None:
    """Under `namespaces`, this forks, and returns in the new process only."""
    isolation, root = setup["isolation"], os.getuid() == 0
    if isolation != "none":
        with suppress(OSError):  # when memory runs out, the kernel must pick the student's process
            # Not through pathlib, whose first use in a new process is slow.
            descriptor = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
            try:
                os.write(descriptor, b"1000")
            finally:
                os.close(descriptor)
    if isolation == "namespaces":
        enter_namespaces(setup, root)
    taken = int(proc("self/statm").split()[5]) * resource.getpagesize()
    # Not the address space, of which libraries reserve far more than they use.
    limit(resource.RLIMIT_DATA, taken + setup["memory_mb"] * MB)
    limit(resource.RLIMIT_FSIZE, setup["file_mb"] * MB)
    limit(resource.RLIMIT_CORE, 0)
    if isolation != "none":
        limit(resource.RLIMIT_NPROC, setup["processes"] + (not root))
        limit(resource.RLIMIT_NOFILE, OPEN_FILES)
        if root:
            os.setgroups([])
            os.setresgid(uid, uid, uid)
            os.setresuid(uid, uid, uid)
        call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        filter_system_calls()
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def limit(what: int, value: int) -> None:
    ceiling = resource.getrlimit(what)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(what, (value, value))


def enter_namespaces(setup: dict[str, Any], root: bool) -> None:
    """Give the child processes and a /tmp of its own, which the kernel removes with it."""
    uid, gid = os.getuid(), os.getgid()
    call("unshare", NEW_MOUNTS | NEW_IPC | NEW_PIDS | (0 if root else NEW_USER))
    if not root:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    call("mount", None, b"/", None, MS_ALL_PRIVATE, None)
    call("mount", b"tmpfs", b"/tmp", b"tmpfs", MS_NOSUID_NODEV, setup["tmpfs"].encode())
    call("mount", b"/tmp", b"/dev/shm", None, MS_BIND, None)
    if pid := os.fork():
        os.closerange(3, OPEN_FILES)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if code in (-signal.SIGKILL, -signal.SIGTERM):  # from outside, which the host must see
            os.kill(os.getpid(), -code)
        os._exit(code if code >= 0 else 128 - code)
    call("mount", b"proc", b"/proc", b"proc", MS_NOSUID_NODEV | MS_NOEXEC, None)


def filter_system_calls() -> None:
    code = system_call_filter()
    prctl(PR_SET_SECCOMP, 2, struct.pack("HP", len(code) // 8, ctypes.addressof(code)))


@cache
def system_call_filter() -> ctypes.Array[ctypes.c_char]:
    column, architecture = MACHINES[os.uname().machine]
    load, equals, at_least, has_bit, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, error = 0x7FFF0000, 0x50000
    refuse = (answer, 0, 0, error | errno.ENOSYS)
    # Other instruction sets, and x32, have other numbers for the same calls.
    program = [(load, 0, 0, 4), (equals, 1, 0, architecture), refuse]
    program += [(load, 0, 0, 0), (at_least, 0, 1, 0x40000000), refuse]
    for numbers in REFUSED.values():
        program += [(equals, 0, 1, numbers[column]), refuse]
    for numbers in IGNORED.values():
        program += [(equals, 0, 1, numbers[column]), (answer, 0, 0, error)]
    program += [(equals, 0, 3, CLONE[column]), (load, 0, 0, 16), (has_bit, 0, 1, NEW_USER), refuse]
    program += [(answer, 0, 0, allow)]
    return ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
