"""Recognises an LMS's download by the names in it. Each module here parses one system's names."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from grader.errors import GraderFault, UserError
from grader.intake.downloads import blackboard, brightspace, canvas, moodle
from grader.intake.downloads.piece import Piece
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
from grader.intake.unpacking import unpack
from grader.results import Author, Submission, msg

# The least particular pattern comes last.
PARSERS = {
    "moodle": moodle.parse,
    "brightspace": brightspace.parse,
    "blackboard": blackboard.parse,
    "canvas": canvas.parse,
}
NOT_HAND_INS = (".csv", ".tsv", ".xls", ".xlsx", "index.html")


def read_download(listing: Listing, name: str = "") -> list[Entry]:
    """Empty when this is no LMS's download."""
    listing = _without_lists(listing)
    while listing:
        tops = {_top(path) for path in listing}
        for lms, parse in PARSERS.items():
            pieces = {path: piece for path in listing if (piece := parse(path))}
            # Most names, since a student's own file name can look like any system's.
            most = 2 * len({_top(path) for path in pieces}) >= len(tops) + (lms == "canvas")
            if most and (lms != "canvas" or canvas.is_plausible(pieces.values())):
                if lms == "moodle" and moodle.DOWNLOAD.fullmatch(name):
                    pieces = {
                        path: replace(piece, origin=replace(piece.origin, download=name))
                        for path, piece in pieces.items()
                    }
                return _entries(lms, pieces, listing)
        if len(tops) > 1:
            break
        top = len(tops.pop()) + 1  # a folder around everything
        listing = _without_lists({path[top:]: stored for path, stored in listing.items()})
    return []


def _top(path: str) -> str:
    return path.partition("/")[0]


def _without_lists(listing: Listing) -> Listing:
    """Brightspace's index, and a worksheet that was saved among the hand-ins."""
    return {
        path: stored
        for path, stored in listing.items()
        if "/" in path
        or (path and not path.lower().endswith(NOT_HAND_INS))
        or any(parse(path) for parse in PARSERS.values())
    }


def _entries(lms: str, pieces: dict[str, Piece], listing: Listing) -> list[Entry]:
    if lms == "blackboard":
        pieces = blackboard.identify(pieces, listing)
    students: dict[str, dict[str, Piece]] = defaultdict(dict)
    for path, piece in pieces.items():
        students[piece.student][path] = piece
    entries = [_entry(lms, own, listing) for own in students.values()]
    strays = {path: stored for path, stored in listing.items() if path not in pieces}
    for id, files in by_student(strays).items():
        if id in students:
            raise UserError(f"{id} is in the download, and also added beside it. Keep only one.")
        entries.append(entry_of(Submission((Author(id),)), files).doubted(msg("intake.stray")))
    return entries


def _entry(lms: str, pieces: dict[str, Piece], listing: Listing) -> Entry:
    """The latest attempt, with each file of an earlier one that nothing takes the place of.

    Brightspace makes an attempt of every upload: a report sent after the code does not replace it,
    and a file that is sent again replaces that file alone.
    """
    attempts: dict[tuple[datetime, str], dict[str, Piece]] = defaultdict(dict)
    for path, piece in pieces.items():
        attempts[piece.time or datetime.min, piece.origin.prefix or ""][path] = piece
    latest, *earlier = (attempts[key] for key in sorted(attempts, reverse=True))
    last = max(latest.values(), key=lambda piece: piece.origin.attachment or "")
    if lms == "moodle" and earlier:
        other = next(iter(earlier[0].values()))
        raise UserError(
            f"{last.name} and {other.name} both have the number {last.student}: this looks like "
            "two downloads in one folder. Grade each assignment's download by itself."
        )
    files = _files(latest, listing)
    added: list[str] = []
    befores = [_files(attempt, listing) for attempt in earlier]
    for before in befores:
        for name in complement(files.keys() - before, sorted(before.keys() - files)):
            files[name] = before[name]
            added.append(name)
    submission = Submission(
        authors=(Author(last.student, last.name),),
        time=last.time,
        late=any(piece.late for piece in latest.values()),
        origin=replace(last.origin, lms=lms),
    )
    entry = entry_of(submission, files, canvas.restore_names if lms == "canvas" else None)
    if added:
        entry = entry.doubted(msg("intake.earlier-attempt", files=added[:5]))
    if befores:
        kept = _unpacked(files)
        if dropped := {name for before in befores for name in lacking(_unpacked(before), kept)}:
            entry = entry.doubted(msg("intake.earlier-dropped", files=sorted(dropped)[:5]))
    if earlier and datetime.min in {time for time, _ in attempts}:
        entry = entry.doubted(msg("intake.undated-attempts", attempt=last.origin.prefix or ""))
    if last.student == moodle.DEFAULT_GROUP:
        entry = entry.doubted(msg("intake.default-group"))
    return entry


def _files(pieces: dict[str, Piece], listing: Listing) -> Listing:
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
