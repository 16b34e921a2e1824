"""The frames that the host and the supervisor exchange. Student code never writes one."""

import struct
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

HEADER = struct.Struct("!BIdd")
LENGTH = struct.Struct("!I")
"""Comes before each request and reply on a child's own pipe, and a packet's JSON."""
VALUE, FAILURE = b"=", b"!"
"""One of them comes before the packet of a child's reply."""
MB = 2**20
WAITING = 2
"""A call may sleep or wait for this many times its CPU limit."""


class FrameKind(IntEnum):
    # From the host
    CALL = 1
    DROP = 2
    # From the supervisor: once started, and whenever the host sends the same
    READY = 3
    # Its answers to a call. After any but the first, the student's process is gone.
    REPLY = 4
    CPU = 5
    WAITED = 6
    MEMORY = 7
    ENDED = 8
    TOO_LARGE = 9
    GARBLED = 10


class Frame(NamedTuple):
    kind: FrameKind
    body: bytes = b""
    cpu: float = 0.0
    """In a call, the limit. In an answer, the seconds to charge to that call."""
    wall: float = 0.0
    """In a call, the limit. In an answer, the seconds used since the last one, before the call."""

    def pack(self) -> bytes:
        return HEADER.pack(self.kind, len(self.body), self.cpu, self.wall) + self.body


def read_exactly(read: Callable[[int], bytes], size: int) -> bytes:
    chunks = []
    while size:
        chunks.append(read(min(size, MB)))
        if not chunks[-1]:
            raise EOFError
        size -= len(chunks[-1])
    return b"".join(chunks)


def read_frame(read: Callable[[int], bytes]) -> Frame:
    kind, size, cpu, wall = HEADER.unpack(read_exactly(read, HEADER.size))
    return Frame(FrameKind(kind), read_exactly(read, size), cpu, wall)
