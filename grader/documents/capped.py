"""Has the capped child parse a hand-in's documents and pictures, within the hand-in's time."""

from typing import TypeVar

import msgspec

from grader.documents.model import Cause, Unreadable
from grader.results import Record
from grader.support.children import call_capped, capped_child
from grader.support.watch import ProcessCaps

T = TypeVar("T")

JOBS = "grader.documents.child"


class Caps(Record, frozen=True):
    file_seconds: float = 15
    hand_in_seconds: float = 45
    memory: int = 768 * 2**20
    wall_seconds: float = 600


class Parsed(Record, frozen=True):
    """What a job made of a file, or why it could not."""

    value: msgspec.Raw = msgspec.Raw(b"\xc0")
    cause: Cause | None = None


def start_reader() -> None:
    """Let the child start while the caller does something else."""
    capped_child().prepare(JOBS)


class Budget:
    """The time that one hand-in's files may take."""

    def __init__(self, caps: Caps | None = None) -> None:
        self.caps = caps or Caps()
        self.seconds_left = self.caps.hand_in_seconds

    def run(self, job: str, name: str, data: bytes, result: type[T]) -> T:
        """Run one of the jobs of `child.py` on a file. Raises Unreadable."""
        if self.seconds_left <= 0:
            raise Unreadable("time")
        caps = ProcessCaps(self.caps.file_seconds, self.caps.memory, self.caps.wall_seconds)
        parsed, seconds, stopped = call_capped(f"{JOBS}:parse", (job, name, data), Parsed, caps)
        self.seconds_left -= seconds
        if parsed is None:
            raise Unreadable(stopped if stopped in ("time", "memory") else "damaged")
        if parsed.cause:
            raise Unreadable(parsed.cause)
        return msgspec.msgpack.decode(parsed.value, type=result)
