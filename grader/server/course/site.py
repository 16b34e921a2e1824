"""What the routes and the loops of a course share."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from grader.assignment import Assignment
from grader.course.book import CourseBook
from grader.course.enrolling import enrol
from grader.course.exporting import refresh_for_export
from grader.course.outputs import write_table
from grader.course.total import Row, as_grade
from grader.errors import UserError
from grader.gradebook.lti import known_people, note_person
from grader.marking.sharing import Marked
from grader.results import Author, msg
from grader.sandbox import Backend
from grader.scoring import Grade
from grader.server.anonymity.pseudonyms import Pseudonyms, pseudonyms_of
from grader.server.background import Loop
from grader.server.config import Config
from grader.server.outbox import Outbox
from grader.server.roll import Roll
from grader.server.site import Site

WRITING_REST = 30
"""The course's files are written again only after so many times as long as they took."""


class CourseSite(Site):
    """A site whose grades are the totals, with the site of each lab."""

    book: CourseBook

    def __init__(
        self,
        book: CourseBook,
        config: Config,
        backend: Backend,
        assignments: Mapping[str, Assignment],
    ) -> None:
        super().__init__(book, config, backend)
        self.table, self._stamp = book.table, book.table.course.stamp()
        self.roll = Totals(book)
        self.outbox = Outbox(book, self.roll, self.changes)
        self.labs = {
            lab: LabSite(self, lab, backend, assignments.get(lab)) for lab in self.table.columns
        }

    def require_same_file(self) -> None:
        """Raises UserError if the totals may no longer be those of the course file."""
        if self.table.course.stamp() != self._stamp:
            raise UserError(msg("course.changed", file=self.table.course.file.name))

    def refresh_outputs(self) -> list[str]:
        self.require_same_file()
        return refresh_for_export(self.book)

    def place(self, visitor: Author, keys: Sequence[str]) -> Author:
        table, register = self.table, self.table.register
        earlier, alias = (
            known_people(self.home).get(visitor.id),
            table.course.aliases.get(visitor.id),
        )
        student = (
            register.named(alias) if alias else register.with_keys(keys, visitor.name) or earlier
        )
        if student is None or student not in register.people:
            return visitor
        if student != earlier and student in table.people:
            note_person(self.home, visitor.id, student)
            for column in table.columns.values():
                if visitor.id in column.students:  # they came as a stranger before
                    enrol(table, column)
        return Author(student, register.people[student].name)


class LabSite(Site):
    """A lab of a course, where a student may have another id than on the roster."""

    def __init__(
        self, course: CourseSite, lab: str, backend: Backend, assignment: Assignment | None
    ) -> None:
        self._table, self._column = course.table, course.table.columns[lab]
        super().__init__(
            self._column.book, course.config, backend, assignment, home=course.book, lab=lab
        )
        self.opens = self._column.lab.opens

    def own_id(self, student: str) -> str:
        return self._column.own_id(student)

    def course_id(self, own: str) -> str:
        return self._column.course_id(own)

    def pseudonyms(self) -> Pseudonyms:
        self._column.refresh(known_people(self.home))
        return pseudonyms_of(self.book, self._column.on_roster)

    def marked(self) -> list[Marked]:
        self._column.refresh(known_people(self.home))
        return self._column.marked()

    def welcome(self, author: Author) -> Author:
        column = self._column
        if author.id not in column.students:
            self.book.enrol([author])
            enrol(self._table, column)
        # The name on their row is what ties it to the roster, so no sender changes it.
        return author if column.course_id(author.id) in column.strangers else Author(author.id)

    def is_stranger(self, author: Author) -> bool:
        if not self._table.register.roster:
            return super().is_stranger(author)
        return self._column.course_id(author.id) in self._column.strangers


class Totals(Roll):
    """Everyone's total, from the labs' cells."""

    def __init__(self, book: CourseBook) -> None:
        super().__init__(book)
        self._table, self._rows = book.table, list[Row]()

    def grades(self) -> dict[str, Grade]:
        with self._lock:
            if (rows := self._table.rows()) is not self._rows:
                self._grades = {r.student.id: as_grade(self._table.settings, r) for r in rows}
                self._rows = rows
            return self._grades


class Watch(Loop):
    """Follows the labs, says when totals may be sent, and keeps the course's files up to date."""

    def __init__(self, site: CourseSite, labs_are_current: Sequence[threading.Event] = ()) -> None:
        super().__init__("course", site.changes)
        self._site, self._labs_are_current = site, labs_are_current
        self.may_send = threading.Event()
        self._written: list[Row] | None = None
        self._next_writing = 0.0

    def step(self) -> None:
        try:
            self._site.table.refresh()
            self._site.require_same_file()
        except Exception:
            self.may_send.clear()
            raise
        if all(event.is_set() for event in self._labs_are_current):
            self.may_send.set()
        if (started := time.monotonic()) >= self._next_writing:
            with suppress(UserError):  # a file that is open elsewhere must not hold the totals
                self._write()
            self._next_writing = started + WRITING_REST * (time.monotonic() - started)

    def finish(self) -> None:
        self._site.table.refresh()
        for column in self._site.table.columns.values():
            column.keep()
        self._site.require_same_file()
        self._write()

    def _write(self) -> None:
        if (rows := self._site.table.rows()) is not self._written:
            write_table(self._site.book, rows)
            self._written = rows
