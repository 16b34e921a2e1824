"""Erases one person from the gradebook and from every file rendered from it."""

import io
from pathlib import Path

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.erasure import erase, scrub
from grader.outputs.files import explaining, taking_turns, write_file
from grader.outputs.render import CLASS_FILES, KEPT_SHEETS, sheet_lock, student_files, write_outputs
from grader.outputs.sheet import NOTE, SHEET
from grader.results import Author
from grader.scoring import file_stem

SIMILARITY_PAGE = "similarity.html"


def forget(book: Gradebook, person: Author) -> list[str]:
    """Gives the ids of their partners, who keep the joint work and its grade."""
    folder = book.folder
    if lock := sheet_lock(folder):
        raise UserError(
            f"{folder / SHEET} is open in a spreadsheet: close it and try again. "
            f"If it is not open, delete {lock.name}."
        )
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
        partners = erase(book, person)
    try:
        scrub(book)
    finally:
        write_outputs(book)
    return partners


def _blank_rows(path: Path, person: Author) -> None:
    """In a copy that we kept of the user's sheet. Deleting the rows would break their formulas."""
    from openpyxl import load_workbook

    with explaining(path):
        workbook = load_workbook(path)
    if NOTE in workbook:
        del workbook[NOTE]
    for sheet in workbook.worksheets:
        for row in sheet.iter_rows():
            if any(cell.value == person.id for cell in row):
                for cell in row:
                    if cell.value is not None or cell.comment:
                        cell.value = cell.comment = None
    content = io.BytesIO()
    workbook.save(content)
    write_file(path, content.getvalue())
