"""Finds the assignment's column in a grade file."""

import re
from collections.abc import Sequence

from grader.delivery.export.grade_file import GradeColumn, GradeFile
from grader.delivery.export.placing import Placed
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.tables import Table
from grader.messages import msg
from grader.support.text import fold


def find_column(
    book: Gradebook, lms: str, form: GradeFile, table: Table, asked: str, placed: Sequence[Placed]
) -> GradeColumn:
    """The column that was asked for, or else the one whose title is known to be this assignment's.

    A column is never filled because it is the only one: any assignment's file lists the class.
    """
    settings, source = book.rubric.settings, table.source
    if not (columns := form.columns(table)):
        raise UserError(msg("export.no-column", source=source, how_to_get=form.how_to_get))
    known = {title for row in placed if (title := row.submission.origin.title)}
    if earlier := book.blob(f"{lms} column"):
        known = {earlier.decode()}
    titles = [asked] if asked else [*known] or [settings.name, settings.title.en, settings.title.fr]
    fitting = [column for column in columns if column.is_one_of(titles)]
    if asked and not fitting:
        fitting = [c for c in columns if _words(asked) in _words(c.short_title or c.title)]
    if form.is_for_one_assignment and not asked:
        fitting = columns
    if not (fitting or asked) and len(columns) == 1:
        raise _not_its_column(source, columns[0], min(known, default=None))
    if len(fitting) != 1:
        choices = ", ".join(f"'{column.title}'" for column in fitting or columns)
        raise UserError(msg("export.which-column", source=source, choices=choices))
    [column] = fitting
    if not column.maximum or column.maximum < 0:
        raise UserError(
            msg("export.no-maximum", source=source, title=column.title, how_to_get=form.how_to_get)
        )
    return column


def remember_column(book: Gradebook, lms: str, form: GradeFile, column: GradeColumn) -> None:
    if not form.is_for_one_assignment:
        book.put_blob(f"{lms} column", column.title.encode(), personal=False)


def _not_its_column(source: str, column: GradeColumn, known: str | None) -> UserError:
    if known:
        return UserError(
            msg("export.other-assignment", source=source, title=column.title, known=known)
        )
    return UserError(msg("export.only-column", title=column.title, source=source))


def _words(title: str) -> str:
    """Each between spaces, so that `Lab 1` is not found in `Lab 10`."""
    return " ".join(["", *re.findall(r"[^\W\d_]+|\d+", fold(title)), ""])
