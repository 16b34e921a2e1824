"""Chooses the grade file that an export fills in: the one given, or the newest that we have."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader import systems
from grader.delivery.export.grade_file import grade_files
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.roster import Roster, read_roster
from grader.intake.tables import file_content
from grader.messages import Message, msg, tell


class SourceFile(Struct, frozen=True):
    content: bytes
    name: str
    """For messages."""
    saved: datetime | None = None
    """Unknown for the roster of `grade`."""

    def read(self, lms: str) -> Roster:
        roster = read_roster(self.content, self.name)
        if roster.lms != lms:
            raise _needs_grade_file(lms, msg("export.is-not", name=self.name))
        return roster


class _KeptFile(Struct, frozen=True):
    content: bytes
    saved: datetime
    roster_digest: bytes
    """Of the roster of `grade` at that time. One given to `grade` since is the newer."""


def source_file(book: Gradebook, lms: str, path: Path | None) -> SourceFile:
    if path:
        content, kept = file_content(path), _kept(book, lms)
        # A copy of a file that we have seen is no newer than that file.
        if kept and content == kept.content:
            return SourceFile(content, str(path), kept.saved)
        if content == book.blob("roster"):
            return SourceFile(content, str(path))
        return SourceFile(content, str(path), datetime.fromtimestamp(path.stat().st_mtime, UTC))
    if kept := _kept(book, lms):
        return SourceFile(kept.content, tell("export.last-file"), kept.saved)
    if found := _of_grading(book):
        return found
    raise _needs_grade_file(lms, msg("export.fills-in"))


def keep(book: Gradebook, lms: str, source: SourceFile, roster: Roster) -> None:
    """Keep a newer file, so that what it has shown still holds in an export without `--roster`."""
    ids, names = zip(*((person.id, person.name) for person in roster.people), strict=True)
    if book.forgotten(ids) or book.forgotten_names(names):
        return
    kept = _kept(book, lms)
    if source.saved and not (kept and kept.saved >= source.saved):
        record = _KeptFile(source.content, source.saved, _roster_digest(book))
        book.put_blob(f"{lms} grade file", msgspec.msgpack.encode(record))


def newer_roster(book: Gradebook, lms: str, source: SourceFile) -> Roster | None:
    """The file that an earlier export was given, if it was saved after this one."""
    kept = _kept(book, lms)
    if kept and not (source.saved and source.saved >= kept.saved):
        return read_roster(kept.content, tell("export.last-file"))
    return None


def roster_at_grading(book: Gradebook, lms: str) -> Roster | None:
    """The roster that `grade` last saw, if it is this LMS's grade file."""
    with suppress(UserError):
        return found.read(lms) if (found := _of_grading(book)) else None
    return None


def _of_grading(book: Gradebook) -> SourceFile | None:
    content = book.blob("roster")
    return SourceFile(content, tell("export.roster-of-grading")) if content else None


def _kept(book: Gradebook, lms: str) -> _KeptFile | None:
    stored = book.blob(f"{lms} grade file")
    kept = msgspec.msgpack.decode(stored, type=_KeptFile) if stored else None
    return kept if kept and kept.roster_digest == _roster_digest(book) else None


def _roster_digest(book: Gradebook) -> bytes:
    return hashlib.sha256(book.blob("roster") or b"").digest()


def _needs_grade_file(lms: str, cause: Message) -> UserError:
    return UserError(
        msg(
            "export.needs-grade-file",
            cause=cause,
            lms=systems.titles()[lms],
            how=grade_files()[lms].how_to_get,
        )
    )
