"""Renders the output folder from the gradebook, rewriting only what has changed."""

import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from grader import __version__, feedback
from grader.errors import GraderFault, UserError
from grader.gradebook import Gradebook
from grader.gradebook.database import FILE
from grader.gradebook.shared_work import with_shared_work
from grader.gradebook.stamps import note_rendered, rendered
from grader.gradebook.statements import batches
from grader.marking.spreadsheet.changes import take_in
from grader.marking.spreadsheet.layout import LAST_EDITION, SHEET, new_edition
from grader.messages import Wording, engine_messages, msg, tell
from grader.outputs.files import explaining, sizes_of, taking_turns, write_file
from grader.outputs.kept_sheets import without_the_forgotten
from grader.outputs.spreadsheet import as_xlsx
from grader.outputs.table import TableRow, as_csv, as_json, row_of
from grader.results import Rubric
from grader.scoring import Grade, file_stem
from grader.scoring.slips import may_see_edits
from grader.support.disk import PARTIAL
from grader.support.paths import bundled
from grader.support.stamps import stamp_of

TABLE, INDEX = "grades.csv", "index.html"
CLASS_FILES = (TABLE, SHEET, INDEX)
STUDENT_FILES = {"results": ".json", "feedback": ".html", "staff": ".html"}
SHEET_LOCKS = (f"~${SHEET}", f".~lock.{SHEET}#")
"""What Excel and LibreOffice put beside a file that they have open."""
KEPT_SHEETS = "grades-yours-*.xlsx"


def write_outputs(
    book: Gradebook, students: Iterable[str] | None = None, *, class_files: bool = True
) -> list[str]:
    """Bring the files of these students, or of all, up to date. Gives lines for the user.

    With `class_files`, what was typed in grades.xlsx is taken in first. A file that cannot be
    read or written does not keep the others back: the error comes at the end.
    """
    run = Run(book)
    if not class_files:
        run.write_students(students)
    else:
        with taking_turns(book.folder, "class"):
            typed_for = run.read_sheet()
            run.write_students(None if students is None else [*students, *typed_for])
            run.write_class()
    return run.finish()


def read_back(book: Gradebook) -> list[str]:
    """Take in what was typed in grades.xlsx, and write nothing."""
    run = Run(book)
    with taking_turns(book.folder, "class"):
        run.read_sheet()
    return run.finish()


def refuse_to_overwrite(folder: Path) -> None:
    """In a folder with no gradebook, a file that has the name of an output is the user's own."""
    patterns = (*CLASS_FILES, *(f"{kind}/*{suffix}" for kind, suffix in STUDENT_FILES.items()))
    with explaining(folder, msg("outputs.then-grade")):
        theirs = next((path for pattern in patterns for path in folder.glob(pattern)), None)
        if theirs and not (folder / FILE).exists():
            raise UserError(msg("outputs.would-replace", folder=folder, theirs=theirs))


def student_files(folder: Path, stem: str) -> list[Path]:
    return [folder / kind / f"{stem}{suffix}" for kind, suffix in STUDENT_FILES.items()]


def sheet_lock(folder: Path) -> Path | None:
    return next((folder / name for name in SHEET_LOCKS if (folder / name).exists()), None)


@functools.cache
def _renderer() -> str:
    """Changes with anything but the gradebook that could change a page."""
    templates = sorted(path for path in bundled("templates").rglob("*") if path.is_file())
    return stamp_of(__version__, engine_messages(), [path.read_bytes() for path in templates])


class Survey:
    """What the class's files need of each grade, so that it is computed once for all of them."""

    def __init__(self, rubric: Rubric, say: Wording) -> None:
        self.say = say
        self.stamps: list[str] = []
        self.rows: list[TableRow] = []
        self.overview = feedback.Overview(rubric)

    def add(self, stamp: str, grade: Grade) -> None:
        self.stamps.append(stamp)
        self.rows.append(row_of(grade, self.say))
        self.overview.add(grade)


class Run:
    def __init__(self, book: Gradebook) -> None:
        self.book, self.folder, self.rubric = book, book.folder, book.rubric
        self.say = Wording(self.rubric.settings.language, self.rubric.messages)
        # Staff's pages name the folder in commands, which must follow a copy or a move.
        self.setting = stamp_of(_renderer(), self.rubric, bytes(self.folder.resolve()))
        self.notes: list[str] = []
        self.errors: list[Exception] = []
        self.sheet: bytes | None = None
        """grades.xlsx as we read it: empty if there is none, None if it must be left alone."""
        self.sheet_has_extras = False
        self.survey: Survey | None = None

    def finish(self) -> list[str]:
        if self.errors:
            raise self.errors[0]
        return self.notes

    @contextmanager
    def going_on(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.errors.append(error)

    def read_sheet(self) -> set[str]:
        students: set[str] = set()
        with self.going_on():
            content = self._sheet_on_disk()
            if content and stamp_of(content).encode() != self.book.blob("sheet"):
                taken = take_in(self.book, content)
                students, self.sheet_has_extras = taken.students, taken.extras
                if taken.count:
                    self.notes.append(
                        tell("outputs.cells-read", sheet=SHEET, cells=taken.count, n=len(students))
                    )
                if taken.lacking:
                    self.notes.append(tell("outputs.earlier-copy", sheet=SHEET, n=taken.lacking))
            self.sheet = content
        return students

    def write_students(self, students: Iterable[str] | None) -> None:
        ids = [p.id for p in self.book.people()] if students is None else list(students)
        if students is None:
            self.survey = Survey(self.rubric, self.say)
        for batch in batches(ids):
            with taking_turns(self.folder, "students"):
                known, fresh = rendered(self.book, batch), dict[str, str]()
                for grade in self.book.grades(batch):
                    student, stamp = grade.student.id, self._stamp(grade)
                    if self.survey:
                        self.survey.add(stamp, grade)
                    with self.going_on():
                        fresh |= self._refresh(grade, stamp, known.get(student))
                note_rendered(self.book, fresh)
        if students is None:
            self._remove_stale()

    def write_class(self) -> None:
        if not (survey := self.survey):
            survey = Survey(self.rubric, self.say)
            for grade in self.book.grades():
                survey.add(self._stamp(grade), grade)
        stamp = stamp_of(self.setting, survey.stamps)
        table, index = self.folder / TABLE, self.folder / INDEX
        for partial in self.folder.glob(f"{PARTIAL}*"):
            partial.unlink(missing_ok=True)
        with self.going_on():
            content = as_csv(self.rubric, survey.rows)
            with explaining(table):
                if not table.exists() or table.read_bytes() != content:
                    write_file(table, content)
        with self.going_on():
            if self.book.blob("index") != stamp_of(stamp, sizes_of(index)).encode():
                self.book.put_blob("index", None)
                page = feedback.class_page(self.rubric, survey.overview, folder=str(self.folder))
                write_file(index, page.encode())
                self.book.put_blob("index", stamp_of(stamp, sizes_of(index)).encode())
        with self.going_on():
            self._write_sheet(survey.rows)

    def _stamp(self, grade: Grade) -> str:
        # A page gains its edits when the due date passes, which nothing in the grade records.
        edits = may_see_edits(self.rubric.settings, grade, datetime.now(UTC))
        return stamp_of(self.setting, replace(grade, version=0), edits)

    def _refresh(self, grade: Grade, stamp: str, known: str | None) -> dict[str, str]:
        """Write those of a student's files that are out of date. Gives their new stamp, if any.

        It has two words: for what the student gets, and for the staff page, which also changes
        when somebody else hands in the same passage.
        """
        student = grade.student.id
        data, page, staff = student_files(self.folder, file_stem(student))
        flagged = with_shared_work(self.book, grade)
        staff_stamp = stamp if flagged is grade else self._stamp(flagged)

        def on_disk() -> str:
            return (
                f"{stamp_of(stamp, sizes_of(data, page))} {stamp_of(staff_stamp, sizes_of(staff))}"
            )

        if (found := on_disk()) == known:
            return {}
        if known:  # killed before the new stamp is stored, we must not trust the old
            note_rendered(self.book, {student: ""})
        faults = len(self.errors)
        if not (known or "").startswith(found.split()[0]):
            write_file(data, as_json(self.rubric, grade, self.say))
            self._write_page(page, lambda: feedback.student_page(self.rubric, grade))
        folder = str(self.folder)
        self._write_page(staff, lambda: feedback.staff_page(self.rubric, flagged, folder=folder))
        return {student: on_disk()} if len(self.errors) == faults else {}

    def _write_page(self, path: Path, draw: Callable[[], str]) -> None:
        try:
            content = draw().encode()
        except Exception as error:  # one page that we cannot draw must not cost the class theirs
            path.unlink(missing_ok=True)
            fault = GraderFault(msg("outputs.cannot-render", path=path, error=f"{error!r}"))
            self.errors.append(fault)
        else:
            write_file(path, content)

    def _remove_stale(self) -> None:
        """Only what we recognise as ours: the folder may hold the user's files too."""
        with taking_turns(self.folder, "students"), self.going_on(), explaining(self.folder):
            stems = {file_stem(person.id) for person in self.book.people()}
            for path in self.folder.glob("results/*.json"):
                if path.stem not in stems and f'"feedback/{path.stem}.html"'.encode() in (
                    path.read_bytes()
                ):
                    for stale in reversed(student_files(self.folder, path.stem)):
                        stale.unlink(missing_ok=True)
            for kind in STUDENT_FILES:
                for partial in self.folder.glob(f"{kind}/{PARTIAL}*"):
                    partial.unlink(missing_ok=True)

    def _sheet_on_disk(self) -> bytes:
        path = self.folder / SHEET
        with explaining(path):
            return path.read_bytes() if path.exists() else b""

    def _write_sheet(self, rows: list[TableRow]) -> None:
        if self.sheet is None:
            return
        shown = stamp_of(self.setting, rows).encode()
        is_ours = stamp_of(self.sheet).encode() == self.book.blob("sheet")
        if is_ours and shown == self.book.blob("sheet-rows"):
            return
        path = self.folder / SHEET
        if self.sheet and (lock := sheet_lock(self.folder)):
            self.notes.append(
                tell("outputs.not-refreshed", path=path, folder=self.folder, lock=lock.name)
            )
            return
        edition = new_edition(self.book)
        content = as_xlsx(self.rubric, edition, rows)
        if self._sheet_on_disk() != self.sheet:
            self.notes.append(tell("outputs.just-saved", path=path, folder=self.folder))
            return
        if self.sheet_has_extras:
            copy = self.folder / KEPT_SHEETS.replace("*", stamp_of(self.sheet)[:6])
            write_file(copy, without_the_forgotten(self.sheet, self.book))
            self.notes.append(tell("outputs.copy-kept", sheet=SHEET, copy=copy))
        write_file(path, content)
        with self.book.transaction():
            self.book.put_blob("sheet", stamp_of(content).encode())
            self.book.put_blob("sheet-rows", shown)
            self.book.put_blob(LAST_EDITION, edition.id.encode(), personal=False)
