"""Everyone's grade in brief, kept in memory, so that lists of a large class open at once."""

import threading

from msgspec.structs import replace

from grader.gradebook import Gradebook
from grader.results import Result
from grader.scoring import Grade


class Roll:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._lock = threading.Lock()
        self._grades: dict[str, Grade] = {}

    def grades(self) -> dict[str, Grade]:
        """As of now, by id, without outcomes. Only those that changed are read again."""
        with self._lock:
            known, versions = self._grades, self._book.versions()
            fresh = {
                person.id: grade
                for person, version in versions.items()
                if (grade := known.get(person.id))
                and (grade.student, grade.version) == (person, version)
            }
            for grade in self._book.grades(p.id for p in versions if p.id not in fresh):
                fresh[grade.student.id] = _in_brief(grade)
            self._grades = fresh
            return fresh


def _in_brief(grade: Grade) -> Grade:
    whole = grade.result
    brief = whole and Result((), (), diagnoses=whole.diagnoses, behaviour=whole.behaviour)
    return replace(grade, result=brief, checks={})
