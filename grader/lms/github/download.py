"""A folder of cloned repositories, as `gh classroom clone` makes it: `lab1-zlefevre/tp.py`."""

import re

from msgspec.structs import replace

from grader.intake.downloads import DownloadFormat, Piece, Pieces
from grader.intake.listing import Listing
from grader.results import Origin
from grader.support.text import shared_start

NAME = re.compile(r"(?P<repository>[\w.]+-[\w.-]+)/(?P<file>.*)")
FOLDER_END = "-submissions"


def parse(path: str) -> Piece | None:
    """The student is the repository: only a roster can tell where the assignment's name ends."""
    found = NAME.fullmatch(path)
    return Piece(found["repository"], "", found["file"]) if found else None


def identify(pieces: Pieces, listing: Listing, name: str) -> Pieces:
    """Date each repository by its last commit. Empty unless they are of one assignment.

    A student's own folder may hold a repository too, whose dates say nothing of a hand-in. So half
    must be clones under their remote's name, or the folder must be named as Classroom names it.
    """
    on_disk = {
        piece.student: clone
        for path, piece in pieces.items()
        if (clone := listing[path].clone) and clone.name == piece.student
    }
    repositories = {piece.student for piece in pieces.values()}
    if 2 * len(on_disk) <= len(repositories):
        return {}
    from grader.lms.github.history import read_history  # Git's library is slow to import

    histories = {repository: read_history(clone) for repository, clone in on_disk.items()}
    clones = [repository for repository, history in histories.items() if history.is_clone]
    starts = (shared_start([each[:-1] for each in names]) for names in (on_disk, clones) if names)
    start = next((start for start in starts if "-" in start), "")
    stated = name.removesuffix(FOLDER_END)
    title = stated if name != stated and start.startswith(f"{stated}-") else None
    if not title and (2 * len(clones) < len(repositories) or not start):
        return {}
    prefix = f"{title or start.rpartition('-')[0]}-"

    def dated(piece: Piece) -> Piece:
        login, history = piece.student.removeprefix(prefix), histories.get(piece.student)
        origin = Origin(number=piece.student, name=login, title=title)
        piece = replace(piece, name=login, origin=origin)
        return replace(piece, time=history.time, doubts=history.doubts) if history else piece

    return {path: dated(p) for path, p in pieces.items() if p.student.startswith(prefix)}


DOWNLOAD = DownloadFormat(
    parse=parse, rank=9, identify=identify, groups="own number", ids_are_logins=True
)
