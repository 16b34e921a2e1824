"""From the gradebook to the files that an LMS imports."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from grader import systems
from grader.delivery.export.grade_file import Column, Mark, System, choose_column, number_in, scaled
from grader.delivery.export.placing import LeftOut, Placed, place
from grader.errors import UserError
from grader.gradebook import Gradebook, Outgoing, accept_changes, outgoing, record_sent
from grader.intake.enrolment import listed
from grader.intake.roster import Roster, read_roster
from grader.intake.tables import file_content, squashed
from grader.marking import current_user
from grader.messages import label
from grader.outputs import write_outputs
from grader.outputs.files import explaining, replacing, write_file

AGAIN = "export again"
# What Blackboard writes where there is no grade yet. Any other word may be a teacher's.
NO_GRADE = ("", "needsgrading", "needsmarking", "inprogress", "necessiteunenotation", "encours")


def grade_files() -> dict[str, System]:
    return {name: module.SYSTEM for name, module in systems.modules("grade_file").items()}


def export(
    book: Gradebook,
    lms: str,
    out: Path,
    roster_file: Path | None = None,
    *,
    column_title: str = "",
    accept: bool = False,
    overwrite: bool = False,
) -> list[str]:
    """Writes the files, freezes the grades in them, and gives the lines to print."""
    system, settings = grade_files()[lms], book.rubric.settings
    roster = _roster(book, lms, roster_file)
    lines = write_outputs(book)  # takes in grades.xlsx, and brings the pages up to date
    # One transaction, so that nothing is accepted or frozen unless the files are written.
    with book.transaction() as db:
        if accept:
            accept_changes(book, lms, by=current_user())
        grades = list(_slim(book, lms))
        placed, left_out = place(roster, grades, settings)
        column, certain = _column(book, lms, roster, column_title, placed)
        going, marks, disputed = _marks(book, lms, roster, column, placed, left_out, overwrite)
        # Any assignment's file serves `grade` as a class list.
        if not certain and (not roster_file or disputed):
            raise UserError(
                f"is '{column.title}', the one column of {roster.table.source}, this assignment's? "
                "If so, name it with --column. If not, give this one's file as --roster."
            )

        extension, content = system.fill(roster.table, column, marks)
        grade_file, archive = out / f"{lms}-grades.{extension}", out / f"{lms}-feedback.zip"
        if roster_file and grade_file.resolve() == roster_file.resolve():
            raise UserError(f"the export would replace {roster_file}. Give another --out.")
        pages, without_page = _pages(system, roster, going)
        _write_archive(archive, {name: book.folder / page for name, page in pages.items()})
        write_file(grade_file, content, AGAIN)

        if marks and lms != "moodle":
            book.put_blob(f"{lms} column", column.title.encode(), personal=False)
        fresh = [row for row in going if row.sending.status != "same"]
        sent = {row.sending.grade.student.id: row.sending.grade for row in fresh}
        record_sent(book, lms, sent.values(), by=current_user())
        db.executemany(
            "INSERT OR REPLACE INTO replaced VALUES (?, ?, ?, ?)",
            (
                (row.sending.grade.student.id, lms, row.person.id, held)
                for row in going
                if (held := _replaced(row, column, settings.round_to))
            ),
        )

    lines.append(
        f"Wrote {grade_file}: {len(marks)} grades out of {column.maximum} in “{column.title}”."
    )
    if pages:
        lines.append(f"Wrote {archive}: {len(pages)} pages.")
    for reason, people in left_out.items():
        lines += listed(f"Left out, {reason}", people)
    for change in grades:
        if change.sent and change.status in ("changed", "accepted"):
            was, now = change.sent, change.grade
            lines.append(
                f"  {change.status.title()}: {label(now.student)} {was.score:g}/{was.max_score:g} "
                f"-> {now.score:g}/{now.max_score:g}"
            )
    if disputed:
        fate = "Replaced" if overwrite else "Left out unless you add --overwrite"
        lines += [f"{fate}, since {system.title} has a grade that is not from here:", *disputed]
    lines += listed(
        f"Exported earlier, and now without a hand-in; correct their grade in {system.title}",
        (o.grade.student for o in grades if o.sent and o.grade.state == "missing"),
    )
    own_pages = book.folder / "feedback"
    if pages:
        lines += listed(f"No page in the archive; theirs is in {own_pages}", without_page)
    elif going:
        lines.append(f"No page goes with these grades. Each student's is in {own_pages}.")
    lines += system.remarks(going)
    if any(row.sending.sent and not _holds_grade(_cell(row, column)) for row in going):
        risk = "skip changed grades" if lms == "moodle" else "undo corrections made there since"
        lines.append(
            f"The grades exported earlier are not in {roster.table.source}. If you have imported "
            f"them, download it again and give it as --roster, or {system.title} will {risk}."
        )
    if marks:
        steps = system.steps(roster, grade_file.name, archive.name if pages else "")
        if system.grade_apart:
            steps[:0] = listed(system.grade_apart, _in_uneven_teams(going))
        lines += [f"In {system.title}, in this order:"]
        lines += [f"  {number}. {step}" for number, step in enumerate(steps, 1)]
    return lines


def _slim(book: Gradebook, lms: str) -> Iterable[Outgoing]:
    """Without the results, which for a large class would fill the memory."""
    for sending in outgoing(book, lms):
        yield replace(sending, grade=replace(sending.grade, result=None, checks={}))


def _roster(book: Gradebook, lms: str, path: Path | None) -> Roster:
    system = grade_files()[lms]
    data = file_content(path) if path else book.blob("roster") or None
    source = str(path or "the roster given to `grader grade`")
    roster = read_roster(data, source) if data is not None else None
    if roster is None or roster.lms != lms:
        cause = f"{source} is not" if roster else "the export fills in"
        raise UserError(
            f"{cause} {system.title}'s own grade file. Give that as --roster: {system.how_to_get}."
        )
    return roster


def _column(
    book: Gradebook, lms: str, roster: Roster, asked: str, placed: list[Placed]
) -> tuple[Column, bool]:
    """And whether it is known to be this assignment's, as Moodle's is by its participants."""
    system, source, settings = grade_files()[lms], roster.table.source, book.rubric.settings
    known = {title for row in placed if (title := row.submission.origin.title)}
    if earlier := book.blob(f"{lms} column"):
        known = {earlier.decode()}
    titles = [*known] or [settings.name, settings.title.en, settings.title.fr]
    if not (columns := system.columns(roster.table)):
        raise UserError(
            f"{source} has no column for an assignment's points. Get it again: {system.how_to_get}."
        )
    column = choose_column(columns, source, asked, titles)
    certain = bool(asked) or lms == "moodle" or column.is_one_of(titles)
    if known and not certain:
        raise UserError(
            f"{source} is for another assignment, '{column.title}', and this one is "
            f"'{min(known)}'. Give this one's file, or insist with --column."
        )
    if not column.maximum or column.maximum < 0:
        raise UserError(
            f"{source} gives no maximum in points for '{column.title}', or an unclear one. Have "
            f"{system.title} grade and show it in points, not as a scale, letter or percentage, "
            f"and get the file again: {system.how_to_get}."
        )
    return column, certain


def _cell(row: Placed, column: Column) -> str:
    assert row.person.row
    return row.person.row.cells[column.at]


def _holds_grade(cell: str) -> bool:
    return squashed(cell) not in NO_GRADE


def _same(cell: str, other: str) -> bool:
    number = number_in(cell)
    return cell == other if number is None else number == number_in(other)


def _exported(row: Placed, column: Column, step: float) -> str:
    """The grade that went last, or nothing."""
    sent = row.sending.sent
    assert column.maximum
    return scaled(sent.score, sent.max_score, column.maximum, step) if sent else ""


def _replaced(row: Placed, column: Column, step: float) -> str:
    """What the LMS goes on holding if this export is not imported."""
    if _holds_grade(cell := _cell(row, column)):
        return cell
    # An old file does not show the grade that a change replaces.
    return "" if row.sending.status == "same" else _exported(row, column, step)


def _marks(
    book: Gradebook,
    lms: str,
    roster: Roster,
    column: Column,
    placed: list[Placed],
    left_out: LeftOut,
    overwrite: bool,
) -> tuple[list[Placed], list[Mark], list[str]]:
    """Who goes, with what, and a line for each grade in the file that a person put there."""
    system, step = grade_files()[lms], book.rubric.settings.round_to
    before = dict(book.query("SELECT person, cell FROM replaced WHERE lms = ?", lms))
    going, marks, disputed = [], [], []
    for row in placed:
        grade, person = row.sending.grade, row.person
        assert person.row and column.maximum and grade.score is not None
        if system.locked(roster.table, column, person.row):
            left_out[f"locked or excused in {system.title}"].append(row.label)
            continue
        points = scaled(grade.score, grade.max_score, column.maximum, step)
        ours = (points, _exported(row, column, step), before.get(person.id, ""))
        cell = _cell(row, column)
        if _holds_grade(cell) and not any(_same(cell, other) for other in ours):
            disputed.append(f"  {row.label}: {cell} there, {points} here")
            if not overwrite:
                continue
        going.append(row)
        marks.append(Mark(person, person.row, points))
    return going, marks, disputed


def _teams(going: list[Placed]) -> dict[int, list[Placed]]:
    """By attempt."""
    teams = defaultdict(list)
    for row in going:
        teams[row.sending.grade.attempt].append(row)
    return teams


def _in_uneven_teams(going: list[Placed]) -> Iterable[str]:
    """Those whose partner has another score, or is left out."""
    for team in _teams(going).values():
        grades = [row.sending.grade for row in team]
        if len(team) <= len(grades[0].partners) or len({grade.score for grade in grades}) > 1:
            yield from (row.label for row in team)


def _pages(system: System, roster: Roster, going: list[Placed]) -> tuple[dict[str, str], list[str]]:
    """Name in the archive → page, and who gets none.

    A page that a whole team will receive goes only if it says nothing particular to one member.
    """
    teams = _teams(going)
    pages, served = {}, set()
    for row in going:
        grade = row.sending.grade
        name, shared = system.page_name(roster, row.person, row.submission) or ("", False)
        team = teams[grade.attempt] if shared else [row]
        if not name or name in pages:
            continue
        said = [(g.parts, g.lines, g.score, g.comment) for g in (r.sending.grade for r in team)]
        if not shared or (len(team) > len(grade.partners) and said.count(said[0]) == len(said)):
            pages[name] = grade.page
            served |= {member.person.id for member in team}
    return pages, [row.label for row in going if row.person.id not in served]


def _write_archive(path: Path, pages: dict[str, Path]) -> None:
    """With no page there is no archive: that of an earlier export must not be taken for it."""
    if not pages:
        with explaining(path, AGAIN):
            path.unlink(missing_ok=True)
        return
    with (
        replacing(path, AGAIN) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, page in pages.items():
            archive.writestr(name, page.read_bytes())
