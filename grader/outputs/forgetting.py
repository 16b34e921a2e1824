"""Erases one person from the gradebook and from every file rendered from it."""

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.erasure import erase, scrub
from grader.marking import current_user
from grader.marking.spreadsheet.layout import SHEET
from grader.messages import msg
from grader.outputs.files import explaining, taking_turns, write_file
from grader.outputs.kept_sheets import without_person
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
            with explaining(copy):
                write_file(copy, without_person(copy.read_bytes(), book, person))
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
