"""The course's own gradebook, whose grades are the totals."""

from collections.abc import Iterable, Iterator

from grader.course.table import Table
from grader.course.total import as_grade
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import batches
from grader.messages import msg
from grader.results import Author, Rubric
from grader.scoring import Grade


class CourseBook(Gradebook):
    """It stores what the labs share, and the ledger of the totals.

    It stores no total: each is worked out from the labs when it is read. So an export or a send
    treats it as any gradebook.
    """

    of_course = True
    table: Table

    def take_table(self, table: Table) -> None:
        self.table, self._totals_rubric = table, Rubric(table.settings, (), {}, {})

    @property
    def rubric(self) -> Rubric:
        """That of the course file as this process read it."""
        return self._totals_rubric

    @property
    def lab_books(self) -> list[Gradebook]:
        return [column.book for column in self.table.columns.values()]

    def people(self) -> list[Author]:
        self.table.refresh()
        return list(self.table.people.values())

    def other_ids(self, student: str) -> tuple[str, ...]:
        return self.table.register.keys_of(student)

    def grade(self, student: str, attempt: int | None = None) -> Grade:
        for grade in self.grades([student]):
            return grade
        raise UserError(msg("gradebook.no-such-student", student=student, folder=self.folder))

    def grades(self, students: Iterable[str] | None = None) -> Iterator[Grade]:
        table, known = self.table, self.table.people
        people = self.people() if students is None else [known[s] for s in students if s in known]
        for batch in batches(people):
            yield from (as_grade(table.settings, row) for row in table.rows_afresh(batch))
