"""Opens a course: its own gradebook and those of its labs, which join it as they are."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from grader.assignment import load_assignment
from grader.course.book import CourseBook
from grader.course.column import Column
from grader.course.enrolling import enrol
from grader.course.file import Course, Lab, read_course, usual_folder
from grader.course.register import Register
from grader.course.table import Table, settings_of
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.database import FILE
from grader.gradebook.lti import platforms
from grader.marking.staff import active_members
from grader.messages import label, msg, tell
from grader.outputs import refuse_to_overwrite, write_outputs
from grader.pipeline.terms import set_terms, terms_of
from grader.results import Author, Rubric

Say = Callable[[list[str]], None]


@contextmanager
def open_course(
    course: Course, say: Say = lambda _: None, *, for_serving: bool = False
) -> Iterator[CourseBook]:
    """Its `table` has the labs. Only `for_serving` keeps other graders out of the folders."""
    register = Register(course)
    for lab in course.labs.values():
        register.teams(lab)  # a wrong list is refused before anything is written
    with ExitStack() as stack:
        books = {}
        for id, lab in course.labs.items():
            books[id] = stack.enter_context(join(course, lab, say))
            if for_serving:
                books[id] = stack.enter_context(_take(course, lab))
        settings = settings_of(course, {id: book.rubric.settings for id, book in books.items()})
        if for_serving or not (course.folder / FILE).exists():
            refuse_to_overwrite(course.folder)
            held = CourseBook.for_grading(course.folder, Rubric(settings, (), {}, {}))
            stack.enter_context(held)
            if not for_serving:
                held.close()
        home = stack.enter_context(CourseBook.open(course.folder))
        home.take_table(table := Table(course, home, register, books))
        for column in table.columns.values():
            say(enrol(table, column))
            column.keep()
        table.refresh()
        yield home


def join(course: Course, lab: Lab, say: Say) -> Gradebook:
    """Open a lab's gradebook, or start one, and put the course's dates and policy in force."""
    if not (lab.folder / FILE).exists():
        if ((usual := usual_folder(course.folder, lab.id)) / FILE).exists():  # as in a backup
            raise UserError(
                msg("course-file.elsewhere", lab=lab.id, found=usual, folder=lab.folder)
            )
        _take(course, lab).close()
        say([tell("course-file.started", lab=lab.id, folder=lab.folder)])
    with ExitStack() as stack:
        book = stack.enter_context(Gradebook.open(lab.folder))
        earlier, before = terms_of(book), book.rubric.settings
        if earlier and earlier.course != lab.terms.course and place_in_course(book):
            raise UserError(msg("course-file.in-another", folder=lab.folder, file=earlier.course))
        try:
            set_terms(book, lab.terms)
        except UserError as error:
            if error.message.id == "gradebook.in-use":
                raise UserError(msg("course-file.restart", lab=lab.id, file=course.file)) from None
            raise
        after = book.rubric.settings
        if (before.lateness, before.policy) != (after.lateness, after.policy) and book.people():
            say([tell("course-file.terms-changed", lab=lab.id)])
            say(_rewritten(book))
        if not earlier and platforms(book):
            say([tell("course-file.own-lti", lab=lab.id, file=course.file)])
        listed = {(entry.email or entry.name).lower() for entry in course.staff}
        if not earlier and (own := [label(m) for m in active_members(book) if m.id not in listed]):
            say([tell("course-file.own-staff", lab=lab.id, file=course.file, names=own)])
        stack.pop_all()
    return book


def place_in_course(book: Gradebook) -> tuple[Course, Lab] | None:
    """The course that lists this folder today. None too if its file cannot be read."""
    if terms := terms_of(book):
        with suppress(UserError):
            course = read_course(Path(terms.course))
            for lab in course.labs.values():
                if lab.folder.resolve() == book.folder.resolve():
                    return course, lab
    return None


def find_in_lab(book: Gradebook, student: str) -> Author:
    """As `book.find`. Failing that, the student who has this id or login on the course's roster."""
    try:
        return book.find(student)
    except UserError as error:
        if error.message.id != "gradebook.no-such-student" or not (place := place_in_course(book)):
            raise
        register = Register(place[0])
        (column := Column(place[1], book, register)).refresh({})
        if cells := column.cells.get(register.with_keys([student], "") or ""):
            return book.find(cells[0].student)
        raise


def _rewritten(book: Gradebook) -> list[str]:
    """Bring a lab's files up to date. One that is in the way must not hold the course up."""
    try:
        return write_outputs(book)
    except UserError as error:
        return str(error).splitlines()


def _take(course: Course, lab: Lab) -> Gradebook:
    from grader.pipeline.classroom import open_gradebook  # a table alone needs no judge

    return open_gradebook(load_assignment(lab.assignment), lab.folder, course.language)
