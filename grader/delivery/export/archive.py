"""The archive of feedback pages that goes with a grade file."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.delivery.export.grade_file import GradeFile
from grader.delivery.export.placing import Placed
from grader.feedback import student_page
from grader.gradebook import Gradebook
from grader.intake.roster import Roster
from grader.messages import msg
from grader.outputs.files import explaining, replacing
from grader.results import Author

AGAIN = msg("export.then-export")


def name_pages(
    book: Gradebook,
    form: GradeFile,
    roster: Roster,
    going: Sequence[Placed],
    teams: Mapping[int, list[Placed]],
) -> tuple[dict[str, str], list[str]]:
    """Each page by its name in the archive, and who gets none.

    A page that a whole team will receive goes only if it says nothing particular to one member.
    """
    pages, served = {}, set()
    for row in going:
        grade = row.sending.grade
        name, shared = form.page_name(roster, row.person, row.submission) or ("", False)
        team = teams[grade.attempt] if shared else [row]
        if not name or name in pages:
            continue
        if not shared or (len(team) > len(grade.partners) and _read_alike(book, team)):
            pages[name] = grade.page
            served |= {member.person.id for member in team}
    return pages, [row.label for row in going if row.person.id not in served]


def _read_alike(book: Gradebook, team: Sequence[Placed]) -> bool:
    """Whether the members' pages are the same but for their names, whatever a page may hold."""
    grades = book.grades(dict.fromkeys(row.student for row in team))
    unnamed = (replace(grade, student=Author(""), partners=()) for grade in grades)
    return len({student_page(book.rubric, grade) for grade in unnamed}) == 1


def write_archive(path: Path, pages: Mapping[str, Path]) -> None:
    """Zip the pages. With none there is no archive: an earlier export's must not pass for it."""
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
