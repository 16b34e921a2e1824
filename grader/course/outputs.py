"""The files of a course's own folder, and its table as text."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from grader.course.book import CourseBook
from grader.course.table import Table
from grader.course.total import Row
from grader.feedback import printable
from grader.feedback.rendering import render
from grader.feedback.words import PlainWords, Words
from grader.intake.enrolment import listed
from grader.messages import Message, Wording, label, msg, staff_language, tell
from grader.outputs import write_file
from grader.outputs.files import explaining, taking_turns
from grader.outputs.render import INDEX, TABLE
from grader.outputs.table import inert, shown
from grader.scoring import file_stem

AGAIN = msg("course-file.then-again")
MOST_ROWS = 100
"""A terminal gets the rows of a course that has no more students than this."""


def reasons(row: Row) -> list[Message]:
    """Why a total is not final."""
    return [msg(f"course.hold.{hold.cause}", lab=hold.lab) for hold in row.holds]


def standings(table: Table, rows: Sequence[Row]) -> dict[str, Counter[str]]:
    """For each lab, how many students have each state. A stranger counts only where they are."""
    roster = table.register.people
    return {
        lab: Counter(
            entry.state
            for row in rows
            if (entry := row.entries[lab]).cell.student or not roster or row.student.id in roster
        )
        for lab in table.columns
    }


def as_csv(table: Table, rows: Iterable[Row]) -> bytes:
    """`score` is empty until every lab has one, and is final only with no `needs_review`."""
    text, say = io.StringIO(), Wording(table.settings.language)
    writer = csv.writer(text)
    labs = [f"{lab} /{shown(column.max_score)}" for lab, column in table.columns.items()]
    writer.writerow(["student", "name", "score", "max_score", "so_far", *labs, "needs_review"])
    for row in rows:
        totals = map(shown, (row.total, table.settings.scale, row.so_far))
        scores = ("excused" if e.excused else shown(e.cell.score) for e in row.entries.values())
        why = " | ".join(map(say, reasons(row)))
        writer.writerow(map(inert, (row.student.id, row.student.name, *totals, *scores, why)))
    return text.getvalue().encode()


def write_table(book: CourseBook, rows: Sequence[Row]) -> None:
    """Write grades.csv and index.html, whose grades lead to each lab's pages for staff."""
    table = book.table
    folders = {lab: _address(c.book.folder, book.folder) for lab, c in table.columns.items()}
    page = render(
        "course/index.html",
        Words.of(book.rubric),
        table=table,
        rows=rows,
        counts=standings(table, rows),
        local=table.local,
        lab_address=lambda lab: f"{folders[lab]}/{INDEX}",
        grade_address=lambda lab, own: f"{folders[lab]}/staff/{file_stem(own)}.html",
    )
    with taking_turns(book.folder, "class"):
        write_file(book.folder / TABLE, as_csv(table, rows), AGAIN)
        write_file(book.folder / INDEX, page.encode(), AGAIN)


def write_student_pages(book: CourseBook, rows: Iterable[Row]) -> None:
    """Write the page that goes with each final total, and remove any other."""
    words, folder, written = Words.of(book.rubric), book.folder / "feedback", set()
    for row in rows:
        if row.final:
            page = render(
                "course/total.html", words, table=book.table, row=row, local=book.table.local
            )
            written.add(path := folder / f"{file_stem(row.student.id)}.html")
            write_file(path, page.encode(), AGAIN)
    with explaining(folder, AGAIN):
        for stale in set(folder.glob("*.html")) - written:
            stale.unlink()


def summary(table: Table, rows: Sequence[Row]) -> Iterator[str]:
    """The table and where each lab stands, for a terminal."""
    words = PlainWords(staff_language())
    if 0 < len(rows) <= MOST_ROWS:
        yield from _aligned([_headings(table, words), *(_cells(row, words) for row in rows)])
        yield tell("course-file.legend")
        yield ""
    for lab, counts in standings(table, rows).items():
        said = [words(f"course.count.{standing}", n=n) for standing, n in sorted(counts.items())]
        due = table.columns[lab].due
        when = words("server.me.due", time=words.time(table.local(due, lab))) if due else ""
        yield tell("course-file.lab-line", lab=lab, facts=[*filter(None, [when]), *said] or "–")
    yield tell("course-file.totals", final=sum(row.final for row in rows), count=len(rows))
    for cause in ("stranger", "two-rows", "two-names"):
        held = (row.student for row in rows if any(hold.cause == cause for hold in row.holds))
        yield from map(printable, listed(tell(f"course-file.{cause}"), held))


def _headings(table: Table, words: PlainWords) -> list[str]:
    labs = (f"{lab} /{words.points(column.max_score)}" for lab, column in table.columns.items())
    total = f"{words('course.total')} /{words.points(table.course.scale)}"
    return [words("class.student"), *(f"{heading} " for heading in (*labs, total))]


def _cells(row: Row, words: PlainWords) -> list[str]:
    def number(score: float | None, is_final: bool) -> str:
        return "– " if score is None else words.points(score) + (" " if is_final else "*")

    scores = (
        words("course.excused") + " "
        if entry.excused
        else number(entry.cell.score, entry.cell.standing == "final")
        for entry in row.entries.values()
    )
    return [printable(label(row.student))[:40], *scores, number(row.total, row.final)]


def _aligned(lines: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield "  ".join([name.ljust(widths[0]), *numbers]).rstrip()


def _address(folder: Path, start: Path) -> str:
    """Relative, so that the folders can be moved together. On Windows, only within one drive."""
    if folder.resolve().anchor != start.resolve().anchor:
        return folder.resolve().as_uri()
    return quote(Path(os.path.relpath(folder, start)).as_posix())
