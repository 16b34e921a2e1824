"""Chooses the grade file that an export fills in: the one given, or the newest that we have."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from grader import systems
from grader.delivery.export.grade_file import grade_files
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.roster import Roster
from grader.messages import Message, msg
from grader.pipeline.grade_files import DatedFile, dated, keep_for_export, of_export, of_grading


def source_file(book: Gradebook, lms: str, path: Path | None) -> DatedFile:
    if found := dated(book, path) if path else of_export(book, lms) or of_grading(book):
        return found
    raise _needs_grade_file(lms, msg("export.fills-in"))


def read_grade_file(source: DatedFile, lms: str) -> Roster:
    roster = source.read()
    if roster.lms != lms:
        raise _needs_grade_file(lms, msg("export.is-not", name=source.name))
    return roster


def time_of_look(book: Gradebook, lms: str, source: DatedFile) -> datetime | None:
    """When this file showed what the LMS holds. None for one that only `grade` was given.

    People edit that one and give it again, so it never shows that an export was not imported.
    """
    kept, roster = of_export(book, lms), of_grading(book)
    is_kept = kept and kept.content == source.content
    return None if roster and roster.content == source.content and not is_kept else source.saved


def keep(book: Gradebook, lms: str, source: DatedFile, roster: Roster) -> None:
    """Keep the file for later exports, unless it names someone who was erased."""
    ids, names = zip(*((person.id, person.name) for person in roster.people), strict=True)
    if not (book.forgotten(ids) or book.forgotten_names(names)):
        keep_for_export(book, lms, source)


def newer_roster(book: Gradebook, lms: str, source: DatedFile) -> Roster | None:
    """The file that an earlier export or `grade` was given, if it was saved after this one."""
    for seen in (of_export(book, lms), of_grading(book)):
        if seen and source.is_older_than(seen) and (roster := _if_of(lms, seen)):
            return roster
    return None


def roster_at_grading(book: Gradebook, lms: str) -> Roster | None:
    """The roster that `grade` last saw, if it is this LMS's grade file."""
    return _if_of(lms, found) if (found := of_grading(book)) else None


def _if_of(lms: str, file: DatedFile) -> Roster | None:
    with suppress(UserError):
        return read_grade_file(file, lms)
    return None


def _needs_grade_file(lms: str, cause: Message) -> UserError:
    return UserError(
        msg(
            "export.needs-grade-file",
            cause=cause,
            lms=systems.titles()[lms],
            how=grade_files()[lms].how_to_get,
        )
    )
