"""The zip that a student packs to hand in."""

import math
from pathlib import Path

from grader.errors import UserError
from grader.intake.kit_files import PACKED
from grader.results import Files, msg
from grader.selfcheck.console import Console
from grader.support.disk import swapped_in, zipped

MOST_LISTED = 60


def may_replace(path: Path, comment: bytes) -> bool:
    """Nothing is there, or a zip of ours."""
    return not path.exists() or (path.is_file() and path.read_bytes().endswith(comment))


def pack(work: Files, target: Path, passed: bool, console: Console) -> None:
    """Show what the zip will hold, and write it if the student agrees."""
    say = console.say
    if not work:
        raise UserError(say("kit.pack.empty"))
    if not may_replace(target, PACKED):
        raise UserError(say("kit.pack.in-the-way", path=str(target)))
    console.tell("kit.pack.contents")
    largest = sorted(work, key=lambda name: -len(work[name]))
    for name in sorted(largest[:MOST_LISTED]):
        size = say(msg("kit.pack.size", kilobytes=math.ceil(len(work[name]) / 1000)))
        console.line(f"{size:>11}  {name}")
    if len(work) > MOST_LISTED:
        console.tell("kit.pack.more", count=len(work) - MOST_LISTED)
    if not passed:
        console.tell("kit.pack.failing")
    if not console.agrees("kit.pack.question"):
        console.tell("kit.pack.declined")
        return
    try:
        with swapped_in(target) as partial:
            partial.write_bytes(zipped(work, PACKED))
    except OSError as error:
        raise UserError(say("kit.pack.failed", path=str(target), cause=error.strerror)) from None
    console.tell("kit.pack.done", path=str(target))
