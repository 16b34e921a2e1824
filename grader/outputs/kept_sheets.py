"""Takes those who were forgotten out of the copies that we keep of a user's spreadsheet."""

import io
from collections.abc import Callable

from grader.gradebook import Gradebook
from grader.gradebook.erasure import names
from grader.marking.spreadsheet.cells import key_of
from grader.marking.spreadsheet.layout import NOTE
from grader.results import Author


def without_person(content: bytes, person: Author) -> bytes:
    """A workbook, less this person's rows and any cell that names them."""
    return _blanked(content, lambda text: text == person.id, lambda text: names(person, text))


def without_the_forgotten(content: bytes, book: Gradebook) -> bytes:
    """An old copy, less the rows of those erased since. Only a whole id or name can be told."""
    if not book.has_forgotten():
        return content
    return _blanked(
        content,
        lambda text: bool(book.forgotten([text])),
        lambda text: bool(book.forgotten_names([text])),
    )


def _blanked(
    content: bytes, is_id: Callable[[str], bool], is_named: Callable[[str], bool]
) -> bytes:
    """Rows are emptied, since deleting them would break the user's formulas."""
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(content))
    if NOTE in workbook:
        del workbook[NOTE]
    for sheet in workbook.worksheets:
        id_columns: set[int] = set()
        for row in sheet.iter_rows():
            # An id may have become a number, which only its column tells from points.
            ids = [c.value for c in row if isinstance(c.value, str) or c.column in id_columns]
            is_theirs = any(is_id(str(value)) for value in ids)
            for cell in row:
                if key_of(cell.value) == "student":
                    id_columns.add(cell.column)
                if cell.comment and (is_theirs or is_named(cell.comment.text)):
                    cell.comment = None
                is_text = cell.data_type == "s"
                if cell.value is not None and (is_theirs or (is_text and is_named(cell.value))):
                    cell.value = None
    blanked = io.BytesIO()
    workbook.save(blanked)
    return blanked.getvalue()
