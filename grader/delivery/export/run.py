"""One export: reads the grade file, writes it back with the grades, and says what it did."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader import systems
from grader.delivery.export.archive import AGAIN, name_pages, write_archive
from grader.delivery.export.columns import find_column, remember_column
from grader.delivery.export.grade_file import GradeColumn, GradeFile, grade_files
from grader.delivery.export.placing import Placed, place
from grader.delivery.export.selection import ExportRows
from grader.delivery.export.sources import (
    keep,
    newer_roster,
    read_grade_file,
    roster_at_grading,
    source_file,
    time_of_look,
)
from grader.errors import UserError
from grader.gradebook import Gradebook, Outgoing, accept_changes, outgoing
from grader.intake.enrolment import listed
from grader.intake.roster import Roster
from grader.intake.tables import squashed
from grader.marking import current_user
from grader.messages import digits, label, msg, tell
from grader.outputs import write_outputs
from grader.outputs.files import write_file
from grader.pipeline.same_assignment import outdated_by_edits


class ExportReport(NamedTuple):
    lines: list[str]
    """What to tell the instructor."""
    files: list[Path]
    """In the order in which they are imported."""
    grades: int
    """How many the grade file holds."""


def export(
    book: Gradebook,
    lms: str,
    out: Path,
    roster_file: Path | None = None,
    *,
    column_title: str = "",
    accept: bool = False,
    overwrite: bool = False,
    again: bool = False,
    as_graded: bool = False,
    by: str = "",
    refresh: Callable[[], list[str]] | None = None,
) -> ExportReport:
    """Writes the files, and freezes the grades in them.

    First, `refresh` takes in grades.xlsx and brings the pages up to date. By default it is a lab's.
    """
    form, title, now = grade_files()[lms], systems.titles()[lms], datetime.now(UTC)
    source = source_file(book, lms, roster_file)
    roster, saved = read_grade_file(source, lms), time_of_look(book, lms, source)
    if book.of_course and any(person.submitted for person in roster.people):
        raise UserError(msg("course-file.one-labs-worksheet", file=source.name))
    for lab in () if as_graded else book.lab_books:
        if edits := outdated_by_edits(lab):
            raise UserError(msg("export.outdated", cause=edits))
    lines = refresh() if refresh else write_outputs(book)
    # One transaction, so that nothing is accepted or frozen unless the files are written.
    with book.transaction():
        if accept:
            accept_changes(book, lms, by=by or current_user())
        grades = list(_slim(book, lms))
        at_grading = roster_at_grading(book, lms) if saved else roster
        placed, left_out = place(book, roster, at_grading, grades)
        column = find_column(book, lms, form, roster.table, column_title, placed)
        chosen = ExportRows(book, lms, form, roster.table, column, saved, now, overwrite, again)
        newer = newer_roster(book, lms, source)
        chosen.choose(_as_last_seen(placed, form, roster, column, newer), left_out)

        extension, content = form.fill(roster.table, column, chosen.filled)
        grade_file, archive = out / f"{lms}-grades.{extension}", out / f"{lms}-feedback.zip"
        if roster_file and grade_file.resolve() == roster_file.resolve():
            raise UserError(msg("export.would-replace", roster_file=roster_file))
        teams = _teams([*chosen.going, *chosen.arrived, *chosen.earlier])
        pages, without_page = name_pages(book, form, roster, chosen.going, teams)
        write_archive(archive, {name: book.folder / page for name, page in pages.items()})
        write_file(grade_file, content, AGAIN)
        chosen.record(by=by or current_user())
        if saved:
            keep(book, lms, source, roster)
        if chosen.going:
            remember_column(book, lms, form, column)

    count = len(chosen.going)
    lines.append(
        tell(
            "export.wrote-grades",
            file=grade_file,
            n=count,
            maximum=column.maximum,
            title=column.title,
        )
    )
    if pages:
        lines.append(tell("export.wrote-pages", archive=archive, n=len(pages)))
    for reason, people in left_out.items():
        lines += listed(tell("export.left-out", reason=str(reason)), people)
    lines += [*_on_earlier_exports(chosen, title), *_on_changes(grades, chosen, title)]
    own_pages = book.folder / "feedback"
    if pages:
        lines += listed(tell("export.not-in-archive", own_pages=own_pages), without_page)
    elif chosen.going:
        lines.append(tell("export.no-pages", own_pages=own_pages))
    lines += form.remarks(chosen.going)
    if chosen.going:
        steps = form.steps(roster, grade_file.name, archive.name if pages else "")
        if form.grade_apart:
            going = dict.fromkeys(row.sending.grade.attempt for row in chosen.going)
            steps[:0] = listed(form.grade_apart, _uneven(teams[attempt] for attempt in going))
        lines += [tell("export.steps", title=title)]
        lines += [f"  {number}. {step}" for number, step in enumerate(steps, 1)]
    return ExportReport(lines, [grade_file, archive] if pages else [grade_file], count)


def _as_last_seen(
    placed: list[Placed], form: GradeFile, roster: Roster, column: GradeColumn, newer: Roster | None
) -> list[Placed]:
    """The rows, with the grades that a newer file has shown. An old file must not hide them."""
    heading = roster.table.header[column.at]
    if newer is None or heading not in newer.table.header:
        return placed
    at = newer.table.header.index(heading)
    shown = {person.id: person.row.cells[at] for person in newer.people if person.row}

    def updated(row: Placed) -> Placed:
        cell = shown.get(row.person.id, "")
        if not row.person.row or squashed(cell) in ("", *form.awaiting):
            return row
        cells = tuple(cell if n == column.at else c for n, c in enumerate(row.person.row.cells))
        return replace(row, person=replace(row.person, row=replace(row.person.row, cells=cells)))

    return list(map(updated, placed))


def _slim(book: Gradebook, lms: str) -> Iterable[Outgoing]:
    """The grades without their results, which for a large class would fill the memory."""
    for sending in outgoing(book, lms):
        yield replace(sending, grade=replace(sending.grade, result=None, checks={}))


def _on_earlier_exports(chosen: ExportRows, title: str) -> Iterator[str]:
    source = chosen.table.source
    if chosen.arrived:
        yield tell("export.already-there", title=title, count=len(chosen.arrived))
    if chosen.earlier:
        yield tell("export.exported-earlier", count=len(chosen.earlier))
    yield from listed(
        tell("export.exported-again", source=source),
        (row.label for row in chosen.repeated),
    )
    yield from listed(
        tell(
            "export.file-outdated", source=source, title=title, if_outdated=chosen.form.if_outdated
        ),
        (row.label for row in chosen.changed_unseen),
    )


def _on_changes(grades: list[Outgoing], chosen: ExportRows, title: str) -> Iterator[str]:
    going = {row.student for row in chosen.going}
    for change in grades:
        goes_now = change.status == "accepted" and change.grade.student.id in going
        if change.sent and (goes_now or change.status == "changed"):
            was, now = change.sent, change.grade
            old, new = (digits(f"{each.score:g}/{each.max_score:g}") for each in (was, now))
            student = label(now.student)
            if old == new and was.comment != now.comment:
                yield tell(f"export.comment-{change.status}", student=student, score=new)
            else:
                yield tell(f"export.grade-{change.status}", student=student, old=old, new=new)
    if chosen.disputed:
        fate = tell("export.replaced") if chosen.overwrite else tell("export.needs-overwrite")
        yield tell("export.other-grade", fate=fate, title=title)
        yield from chosen.disputed
    yield from listed(
        tell("export.hand-in-gone", title=title),
        (o.grade.student for o in grades if o.sent and o.grade.state == "missing"),
    )


def _teams(rows: list[Placed]) -> dict[int, list[Placed]]:
    """The rows by attempt."""
    teams = defaultdict(list)
    for row in rows:
        teams[row.sending.grade.attempt].append(row)
    return teams


def _uneven(teams: Iterable[list[Placed]]) -> Iterator[str]:
    """Those whose partner has another score, or is left out."""
    for team in teams:
        grades = [row.sending.grade for row in team]
        is_uneven = len(team) <= len(grades[0].partners) or len({g.score for g in grades}) > 1
        if grades[0].attempt and is_uneven:
            yield from (row.label for row in team)
