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
                fresh[grade.student.id] = _in_brief(grade)
            self._grades = fresh
            return fresh


def _in_brief(grade: Grade) -> Grade:
    whole = grade.result
    brief = whole and Result((), (), diagnoses=whole.diagnoses, behaviour=whole.behaviour)
    written = {name for name, part in grade.parts.items() if part.mode == "suggested"}
    checks = {name: check for name, check in grade.checks.items() if check.part in written}
    return replace(grade, result=brief, checks=checks)
