"""Everyone's grade in brief, kept in memory, so that lists of a large class open at once."""

import threading

from grader.feedback.class_list import in_brief
from grader.gradebook import Gradebook
from grader.scoring import Grade


class Roll:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._lock = threading.Lock()
        self._grades: dict[str, Grade] = {}
        self._rubric = book.rubric

    def grades(self) -> dict[str, Grade]:
        """As of now, by id, without outcomes or the code's checks. Only changes are read."""
        with self._lock:
            rubric, versions = self._book.rubric, self._book.versions()
            known, self._rubric = self._grades if rubric is self._rubric else {}, rubric
            fresh = {
                person.id: grade
                for person, version in versions.items()
                if (grade := known.get(person.id))
                and (grade.student, grade.version) == (person, version)
            }
            for grade in self._book.grades(p.id for p in versions if p.id not in fresh):
                fresh[grade.student.id] = in_brief(grade)
            self._grades = fresh
            return fresh
