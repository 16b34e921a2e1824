"""Has the capped child do the jobs of `child.py`, so that the server parses no student's file."""

from typing import Any

import msgspec

from grader.documents.capped import Parsed
from grader.documents.model import Unreadable
from grader.results import Files
from grader.support.children import call_capped, capped_child
from grader.support.watch import ProcessCaps
from grader.viewing import limits

JOBS = "grader.viewing.child"


def start_child() -> None:
    """Let the child start before the first submission is opened."""
    capped_child().prepare(JOBS)


def sendable(upload: Files) -> list[tuple[bytes, bytes]]:
    """An upload as the jobs take it, since its names need not be valid text."""
    return [(name.encode(errors="surrogatepass"), data) for name, data in upload.items()]


def in_child(job: str, *arguments: object, gives: Any, caps: ProcessCaps = limits.FILE_CAPS) -> Any:
    """The job's value, of the type `gives`. Raises Unreadable."""
    parsed, _, stopped = call_capped(f"{JOBS}:do", (job, *arguments), Parsed, caps)
    if parsed is None:
        raise Unreadable(stopped if stopped in ("time", "memory") else "damaged")
    if parsed.cause:
        raise Unreadable(parsed.cause)
    return msgspec.msgpack.decode(parsed.value, type=gives)
