"""The LMS's grade files that `grade` and `export` were given, and which of two is the older.

An older file hides the extensions, later hand-ins and teachers' grades that a newer one shows.
A file's age is its modification time, since few LMSs write a date in it.
"""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader import systems
from grader.gradebook import Gradebook
from grader.intake.roster import Roster, keeps_grades, read_roster
from grader.intake.tables import file_content
from grader.messages import tell

ROSTER_SAVED = "date of the roster"
"""The name under which the gradebook keeps the date of the stored roster."""


class DatedFile(Struct, frozen=True):
    content: bytes
    name: str
    """For messages."""
    saved: datetime | None
    """None for a roster that an earlier release stored. It counts as older than any other."""

    def read(self) -> Roster:
        return read_roster(self.content, self.name)

    def is_older_than(self, other: "DatedFile") -> bool:
        return other.saved is not None and (self.saved is None or self.saved < other.saved)

    def is_outdated_by(self, other: "DatedFile") -> bool:
        """Whether the other is a newer grade file of the same LMS, for most of the same people."""
        if not self.is_older_than(other):
            return False
        old, new = self.read(), other.read()
        ids = {person.id for person in new.people}
        shared = sum(person.id in ids for person in old.people)
        return keeps_grades(old.lms) and old.lms == new.lms and 2 * shared > len(old.people)


class _KeptFile(Struct, frozen=True):
    content: bytes
    saved: datetime
    roster_digest: bytes
    """Of the roster of `grade` at that time."""


def dated(book: Gradebook, path: Path) -> DatedFile:
    """A copy of a file that we have seen is no newer than that file."""
    content = file_content(path)
    for seen in (*(_kept(book, lms) for lms in systems.having("grade_file")), of_grading(book)):
        if seen and seen.saved and seen.content == content:
            return DatedFile(content, str(path), seen.saved)
    return DatedFile(content, str(path), datetime.fromtimestamp(path.stat().st_mtime, UTC))


def of_grading(book: Gradebook) -> DatedFile | None:
    """The roster that `grade` last took, which may be no LMS's."""
    if not (content := book.blob("roster")):
        return None
    stored = book.blob(ROSTER_SAVED)
    saved = datetime.fromisoformat(stored.decode()) if stored else None
    return DatedFile(content, tell("export.roster-of-grading"), saved)


def note_date_of_roster(book: Gradebook, roster: DatedFile) -> None:
    assert roster.saved
    book.put_blob(ROSTER_SAVED, roster.saved.isoformat().encode())


def of_export(book: Gradebook, lms: str) -> DatedFile | None:
    """The file that an export kept. A later roster of `grade` replaces it, unless outdated."""
    if (kept := _kept(book, lms)) is None:
        return None
    file, roster = DatedFile(kept.content, tell("export.last-file"), kept.saved), of_grading(book)
    holds = kept.roster_digest == _roster_digest(book) or (roster and roster.is_outdated_by(file))
    return file if holds else None


def keep_for_export(book: Gradebook, lms: str, file: DatedFile) -> None:
    """Keep a newer file, so that what it has shown still holds in an export that is given none."""
    kept, roster = of_export(book, lms), of_grading(book)
    if (kept and file.is_older_than(kept)) or (roster and file.is_outdated_by(roster)):
        return
    assert file.saved
    record = _KeptFile(file.content, file.saved, _roster_digest(book))
    book.put_blob(f"{lms} grade file", msgspec.msgpack.encode(record))


def _kept(book: Gradebook, lms: str) -> _KeptFile | None:
    stored = book.blob(f"{lms} grade file")
    return msgspec.msgpack.decode(stored, type=_KeptFile) if stored else None


def _roster_digest(book: Gradebook) -> bytes:
    return hashlib.sha256(book.blob("roster") or b"").digest()
