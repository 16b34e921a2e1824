"""Recognises an LMS's download by the names in it, and reads its submissions.

Each LMS's `download.py` says how its names are made, as a `DownloadFormat` called `DOWNLOAD`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader import systems
from grader.errors import GraderFault, UserError
from grader.intake.entry import Entry, entry_of
from grader.intake.listing import Listing
from grader.intake.names import (
    ARCHIVE_SUFFIX,
    by_student,
    complement,
    free_name,
    lacking,
    without_junk,
)
from grader.intake.unclaimed import UNCLAIMED, doubted_as_unclaimed
from grader.intake.unpacking import unpack
from grader.results import Author, Files, Message, Origin, Submission, msg

NOT_HAND_INS = (".csv", ".tsv", ".xls", ".xlsx", "index.html")


class Piece(Struct, frozen=True):
    """What the name of one file in a download says."""

    student: str
    name: str
    file: str
    """The student's own name for it. Empty for a folder, or for a file that the LMS wrote."""
    origin: Origin = Origin()
    time: datetime | None = None
    """Of the attempt, where a download holds several. It is in the instructor's time zone."""
    late: bool = False
    doubts: tuple[Message, ...] = ()


Pieces = dict[str, Piece]
"""By their path in the download."""


class DownloadFormat(Struct, frozen=True, kw_only=True):
    """How one LMS names the files of a class."""

    parse: Callable[[str], Piece | None]
    """Reads one path. None if this LMS would not write it."""
    rank: int = 0
    """Formats are tried from the lowest, so one whose names look like others' has a high one."""
    is_plausible: Callable[[Collection[Piece]], bool] | None = None
    """For names that students' own files may have too: whether they fit together as a download."""
    usual_name: str = ""
    """With such names, only an archive whose own name starts so is noticed among other things."""
    identify: Callable[[Pieces, Listing, str], Pieces] | None = None
    """Completes the pieces from the whole download and its name, or refuses it.

    It gives no piece if the files are not this LMS's after all.
    """
    restore_names: Callable[[Files], Files] | None = None
    """Undoes the LMS's renaming of a student's files."""
    groups: Literal["own number", "member's number"] | None = None
    """What stands beside a group's name, where a group's work is filed once."""
    marks_late: bool = False
    """Its names mark late work, so one without the mark says something too."""
    ids_are_logins: bool = False
    """Its ids are unique in the whole school, so they are trusted without the name."""
    hidden_prefix: str | None = None
    """How an id starts when grading is anonymous, and no list can tell whose it is."""


def download_formats() -> dict[str, DownloadFormat]:
    """By the LMS's name, in the order in which they are tried."""
    found = {name: module.DOWNLOAD for name, module in systems.modules("download").items()}
    return dict(sorted(found.items(), key=lambda item: item[1].rank))


def read_download(listing: Listing, name: str = "") -> list[Entry]:
    """The submissions in these files, which came under this name. Empty if they are no download."""
    formats = download_formats()
    listing = _without_lists(listing, formats.values())
    while listing:
        tops = {_top(path) for path in listing}
        for lms, form in formats.items():
            pieces = {path: piece for path in listing if (piece := form.parse(path))}
            # Most names, since a student's own file name can look like any system's.
            lead = 2 * len({_top(path) for path in pieces}) - len(tops)
            if lead > 0 and form.is_plausible(pieces.values()) if form.is_plausible else lead >= 0:
                pieces = form.identify(pieces, listing, name) if form.identify else pieces
                if pieces:
                    return _entries(lms, form, pieces, listing)
        if len(tops) > 1:
            break
        top = len(tops.pop()) + 1  # a folder around everything
        inside = {path[top:]: stored for path, stored in listing.items()}
        listing = _without_lists(inside, formats.values())
    return []


def _top(path: str) -> str:
    return path.partition("/")[0]


def _without_lists(listing: Listing, formats: Collection[DownloadFormat]) -> Listing:
    """Leaves out the LMS's index, and a grade file that was saved among the submissions."""
    return {
        path: stored
        for path, stored in listing.items()
        if "/" in path
        or (path and not path.lower().endswith(NOT_HAND_INS))
        or any(form.parse(path) for form in formats)
    }


def _entries(lms: str, form: DownloadFormat, pieces: Pieces, listing: Listing) -> list[Entry]:
    students: dict[str, Pieces] = defaultdict(dict)
    for path, piece in pieces.items():
        students[piece.student][path] = piece
    entries = [_entry(lms, form, own, listing) for own in students.values()]
    strays = {path: stored for path, stored in listing.items() if path not in pieces}
    for id, files in by_student(strays).items():
        if id in students:
            raise UserError(msg("input.added-twice", id=id))
        entries.append(entry_of(Submission((Author(id),)), files).doubted(msg("intake.stray")))
    return entries


def _entry(lms: str, form: DownloadFormat, pieces: Pieces, listing: Listing) -> Entry:
    """The latest attempt, with each file of an earlier one that nothing takes the place of.

    An LMS may make an attempt of every upload: a report sent after the code does not replace it,
    and a file that is sent again replaces that file alone.
    """
    attempts: dict[tuple[datetime, str], Pieces] = defaultdict(dict)
    for path, piece in pieces.items():
        attempts[piece.time or datetime.min, piece.origin.prefix or ""][path] = piece
    latest, *earlier = (attempts[key] for key in sorted(attempts, reverse=True))
    last = max(latest.values(), key=lambda piece: piece.origin.attachment or "")
    files = _files(latest, listing)
    added: list[str] = []
    befores = [_files(attempt, listing) for attempt in earlier]
    for before in befores:
        for name in complement(files.keys() - before, sorted(before.keys() - files)):
            files[name] = before[name]
            added.append(name)
    late = any(piece.late for piece in latest.values())
    submission = Submission(
        authors=(Author(last.student, last.name),),
        time=last.time,
        late=late,
        origin=replace(
            last.origin,
            lms=lms,
            earlier_attempts=len(earlier),
            no_late_mark=form.marks_late and not late,
        ),
    )
    entry = entry_of(submission, files, form.restore_names).doubted(*last.doubts)
    if added:
        entry = entry.doubted(msg("intake.earlier-attempt", files=added[:5]))
    if befores:
        kept = _unpacked(files)
        if dropped := {name for before in befores for name in lacking(_unpacked(before), kept)}:
            entry = entry.doubted(msg("intake.earlier-dropped", files=sorted(dropped)[:5]))
    if earlier and datetime.min in {time for time, _ in attempts}:
        entry = entry.doubted(msg("intake.undated-attempts", attempt=last.origin.prefix or ""))
    return doubted_as_unclaimed(entry) if last.student == UNCLAIMED else entry


def _files(pieces: Pieces, listing: Listing) -> Listing:
    files: Listing = {}
    for path, piece in pieces.items():
        if piece.file and not piece.file.endswith("/"):
            files[free_name(piece.file, files)] = listing[path]
    # Flat names hide junk such as `.DS_Store` from the first look.
    return {name: files[name] for name in without_junk(files)}


def _unpacked(files: Listing) -> list[str]:
    """The names of the files, with those inside the archives if these can all be opened."""
    if any(map(ARCHIVE_SUFFIX.search, files)):
        with suppress(GraderFault):
            inside, findings = unpack(entry_of(Submission(()), files).read())
            if not findings.reviews:
                return list(inside)
    return list(files)
