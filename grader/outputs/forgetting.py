"""Erases one person from the gradebook and from every file rendered from it."""

import io
from pathlib import Path

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.erasure import erase, names, scrub
from grader.marking import current_user
from grader.marking.spreadsheet.cells import key_of
from grader.marking.spreadsheet.layout import NOTE, SHEET
from grader.messages import msg
from grader.outputs.files import explaining, taking_turns, write_file
from grader.outputs.render import CLASS_FILES, KEPT_SHEETS, sheet_lock, student_files, write_outputs
from grader.results import Author
from grader.scoring import file_stem

SIMILARITY_PAGE = "similarity.html"


def forget(book: Gradebook, person: Author) -> list[str]:
    """Gives the ids of their partners, who keep the joint work and its grade."""
    folder = book.folder
    if lock := sheet_lock(folder):
        raise UserError(msg("outputs.close-spreadsheet", path=folder / SHEET, lock=lock.name))
    # Whatever could stop a file from being rewritten shows now, while nothing is erased.
    write_outputs(book)
    # Files go first: if we are killed, the person is still there to be forgotten again.
    with taking_turns(folder, "class"), taking_turns(folder, "students"):
        for copy in folder.glob(KEPT_SHEETS):
            _blank_rows(copy, person)
        shared = (folder / name for name in (*CLASS_FILES, SIMILARITY_PAGE))
        for path in (*shared, *student_files(folder, file_stem(person.id))):
            with explaining(path):
                path.unlink(missing_ok=True)
        partners = erase(book, person, current_user())
    try:
        scrub(book)
    finally:
        write_outputs(book)
    return partners


def _blank_rows(path: Path, person: Author) -> None:
    """Empty the person's rows in a kept copy of the user's sheet, and any cell that names them.

    Deleting the rows would break the user's formulas.
    """
    from openpyxl import load_workbook

    with explaining(path):
        workbook = load_workbook(path)
    if NOTE in workbook:
        del workbook[NOTE]
    for sheet in workbook.worksheets:
        id_columns: set[int] = set()
        for row in sheet.iter_rows():
            # An id may have become a number, which only its column tells from points.
            ids = [c.value for c in row if isinstance(c.value, str) or c.column in id_columns]
            is_theirs = any(str(value) == person.id for value in ids)
            for cell in row:
                if key_of(cell.value) == "student":
                    id_columns.add(cell.column)
                if cell.comment and (is_theirs or names(person, cell.comment.text)):
                    cell.comment = None
                is_named = cell.data_type == "s" and names(person, str(cell.value))
                if cell.value is not None and (is_theirs or is_named):
                    cell.value = None
    content = io.BytesIO()
    workbook.save(content)
    write_file(path, content.getvalue())
