"""Releases a class's results, except to those who could still use them to hand in again."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from grader.gradebook import Gradebook
from grader.gradebook.statements import batches, now
from grader.marking.deciding import decide
from grader.scoring import Grade, Release, days_late, in_zone
from grader.settings import Settings


class Releasable(NamedTuple):
    """Those who have handed in, and whose results staff have not released."""

    ready: list[Grade]
    extended: list[Grade]
    """They, or a partner, have an extension that is still running."""


def releasable(settings: Settings, grades: Iterable[Grade], time: datetime) -> Releasable:
    lateness, grades = settings.lateness, list(grades)
    due = lateness.due and in_zone(lateness, lateness.due)
    running = {
        grade.student
        for grade in grades
        if due and grade.due and grade.due > due and not days_late(lateness, grade.due, time)
    }
    found = Releasable([], [])
    for grade in grades:
        if grade.state != "missing" and not grade.released:
            has_time = not running.isdisjoint((grade.student, *grade.partners))
            (found.extended if has_time else found.ready).append(grade)
    return found


def release_class(
    book: Gradebook, *, by: str, extended: bool = False, students: Iterable[str] | None = None
) -> Releasable:
    """Release the results of all who have handed in. Gives them, and those who were held back.

    Those whose extension is still running are released only with `extended`. `students` are the
    class, where it is not the whole gradebook.
    """
    found = releasable(book.rubric.settings, book.grades(students), now())
    if extended:
        found = Releasable([*found.ready, *found.extended], [])
    # A hundred at a time, so that uploads get their turn at the gradebook.
    for batch in batches(found.ready):
        with book.transaction():
            for grade in batch:
                decide(book, grade.student.id, [Release()], by=by, team=False)
    return found
