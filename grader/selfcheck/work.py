"""The student's work on their own disk: read once, or again whenever it is saved."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderFault, UserError
from grader.intake import limits, read_upload
from grader.intake.kit_files import without_kit_files
from grader.intake.listing import list_folder
from grader.messages import Wording
from grader.results import Files
from grader.selfcheck.console import Console

POLL_SECONDS = 0.25


def read_work(path: Path, say: Wording) -> Files:
    """The files at `path`, less the kit's own."""
    return without_kit_files(read_files(path, say))


def read_files(path: Path, say: Wording) -> Files:
    """The files at `path`, less the junk."""
    if not (path.is_dir() or path.is_file()):
        raise UserError(say("kit.no-path", path=str(path)))
    try:
        return read_upload(path)
    except (UserError, GraderFault) as error:
        most = {"megabytes": limits.MAX_SIZE // limits.MB, "files": limits.MAX_FILES}
        raise UserError(say("kit.unreadable", path=str(path), cause=str(error), **most)) from None


def outside_links(path: Path) -> list[str]:
    """The links in a folder that lead out of it, and are therefore not read."""
    listed = list_folder(path, of_class=False) if path.is_dir() else {}
    return [name for name, stored in listed.items() if not stored.open]


def changes(path: Path, console: Console) -> Iterator[Files]:
    """The work as it is now, then after each change, without end.

    It polls: that needs no library, and also works on network drives and under WSL.
    """
    work = seen = None
    while True:
        stamps = _stamps(path)
        if stamps != seen:
            seen = stamps
            try:
                latest = read_work(path, console.say)
            except UserError as error:  # an editor may be in the middle of a save
                console.warn("kit.error", cause=str(error))
            else:
                if latest != work:  # not for the page that the last run wrote
                    work = latest
                    yield work
        time.sleep(POLL_SECONDS)


def _stamps(path: Path) -> list[tuple[Path, int, int]]:
    stamps = []
    with suppress(OSError, UserError):
        listed = list_folder(path, of_class=False).values() if path.is_dir() else ()
        for file in [Path(stored.where) for stored in listed if stored.open] or [path]:
            status = file.stat()
            stamps.append((file, status.st_mtime_ns, status.st_size))
    return stamps
