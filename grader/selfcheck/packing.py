"""The zip that a student packs to hand in."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.assignment import Assignment
from grader.documents.missing import MISSING_PICTURE
from grader.errors import UserError
from grader.intake import unpack
from grader.intake.kit_files import PACKED
from grader.messages import Wording
from grader.results import Files, Message, msg
from grader.selfcheck.console import Console
from grader.selfcheck.work import outside_links
from grader.support.disk import swapped_in, zipped

MOST_LISTED = 60


class Parcel(NamedTuple):
    files: Files
    warnings: list[Message]
    """What was left out, and what the student should look at before they hand it in."""


def parcel_of(work: Files, path: Path, assignment: Assignment, say: Wording) -> Parcel:
    """What to pack of the work read at `path`. Raises UserError if it is not fit to hand in."""
    # A plain check does without them.
    from grader.selfcheck.secret_files import files_quoting_keys, secret_files
    from grader.selfcheck.untouched import is_untouched

    secrets = secret_files(work, assignment.starter)
    files = {name: data for name, data in work.items() if name not in secrets}
    if not files:
        raise UserError(say("kit.pack.empty"))
    opened, findings = unpack(files)
    if not findings.reviews and is_untouched(opened, assignment.starters):
        raise UserError(say("kit.pack.untouched"))
    loose = set(files.values())
    if archived := [n for n in secret_files(opened, assignment.starter) if opened[n] not in loose]:
        raise UserError(say("kit.pack.archived-secrets", files=archived[:MOST_LISTED]))
    found = {
        "kit.pack.secrets": secrets,
        "kit.pack.quoted-keys": files_quoting_keys(opened),
        "kit.pack.links": outside_links(path),
    }
    return Parcel(
        files, [msg(id, files=names[:MOST_LISTED]) for id, names in found.items() if names]
    )


def may_replace(path: Path, comment: bytes) -> bool:
    """Nothing is there, or a zip of ours."""
    return not path.exists() or (path.is_file() and path.read_bytes().endswith(comment))


def pack(
    parcel: Parcel, target: Path, passed: bool, notes: Sequence[Message], console: Console
) -> None:
    """Show what the zip will hold and lack, and write it if the student agrees."""
    say, work = console.say, parcel.files
    if not may_replace(target, PACKED):
        raise UserError(say("kit.pack.in-the-way", path=str(target)))
    console.tell("kit.pack.contents")
    largest = sorted(work, key=lambda name: -len(work[name]))
    for name in sorted(largest[:MOST_LISTED]):
        size = say(msg("kit.pack.size", kilobytes=math.ceil(len(work[name]) / 1000)))
        console.line(f"{size:>11}  {name}")
    if len(work) > MOST_LISTED:
        console.tell("kit.pack.more", count=len(work) - MOST_LISTED)
    for warning in (*parcel.warnings, *(note for note in notes if note.id == MISSING_PICTURE)):
        console.tell(warning)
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
