"""Takes those who were forgotten out of the copies that we keep of a user's spreadsheet."""

import io
from collections.abc import Callable, Iterable

from grader.gradebook import Gradebook
from grader.gradebook.erasure import names
from grader.gradebook.people import words_of
from grader.marking.spreadsheet.cells import key_of
from grader.marking.spreadsheet.layout import NOTE
from grader.results import Author


def without_person(content: bytes, book: Gradebook, person: Author) -> bytes:
    """A workbook, less this person's rows and any cell that names them."""
    return _blanked(
        content, lambda text: text == person.id, lambda text: names(person, text), book.people()
    )


def without_the_forgotten(content: bytes, book: Gradebook) -> bytes:
    """An old copy, less the rows of those erased since. Only a whole id or name can be told."""
    if not book.has_forgotten():
        return content
    return _blanked(
        content,
        lambda text: bool(book.forgotten([text])),
        lambda text: bool(book.forgotten_names([text])),
        book.people(),
    )


def _blanked(
    content: bytes,
    is_id: Callable[[str], bool],
    is_named: Callable[[str], bool],
    people: Iterable[Author],
) -> bytes:
    """Empty the person's rows and the cells that name them. A namesake's own name stays.

    Deleting the rows would break the user's formulas.
    """
    from openpyxl import load_workbook

    name_of = {person.id: words_of(person.name) for person in people}
    workbook = load_workbook(io.BytesIO(content))
    if NOTE in workbook:
        del workbook[NOTE]
    for sheet in workbook.worksheets:
        id_columns: set[int] = set()
        for row in sheet.iter_rows():
            # An id may have become a number, which only its column tells from points.
            ids = [c.value for c in row if isinstance(c.value, str) or c.column in id_columns]
            is_theirs = any(is_id(str(value)) for value in ids)
            own_names = [name_of[id] for id in map(str, ids) if name_of.get(id)]
            for cell in row:
                if key_of(cell.value) == "student":
                    id_columns.add(cell.column)
                if cell.comment and (is_theirs or is_named(cell.comment.text)):
                    cell.comment = None
                text = cell.value if cell.data_type == "s" else None
                names_them = text and is_named(text) and words_of(text) not in own_names
                if cell.value is not None and (is_theirs or names_them):
                    cell.value = None
    blanked = io.BytesIO()
    workbook.save(blanked)
    return blanked.getvalue()
