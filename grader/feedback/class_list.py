"""The list of a class, for index.html and the desk alike: its figures, and who comes first.

`templates/macros/class.html` draws it.
"""

import statistics
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from grader.feedback.naming import name_of
from grader.results import Result
from grader.scoring import Grade
from grader.support.text import fold

_folded = lru_cache(maxsize=20_000)(fold)


def in_brief(grade: Grade) -> Grade:
    """Without outcomes or the code's checks, so that a large class can be kept in memory."""
    whole = grade.result
    brief = whole and Result((), (), diagnoses=whole.diagnoses, behaviour=whole.behaviour)
    written = {name for name, part in grade.parts.items() if part.mode == "suggested"}
    checks = {name: check for name, check in grade.checks.items() if check.part in written}
    return replace(grade, result=brief, checks=checks)


def is_late(grade: Grade) -> bool:
    """By the student's own deadline, or else because the LMS says so."""
    if grade.due:
        return grade.late_days > 0
    return bool(grade.submission and grade.submission.late)


def is_waiting_for_staff(grade: Grade) -> bool:
    """Whether it has a review, and staff have not asked for the work again."""
    return bool(grade.reviews or grade.fault) and not any(r.asked for r in grade.reviews)


def name_order(grade: Grade) -> tuple[str, str]:
    return _folded(name_of(grade.student)), grade.student.id


def by_name(grades: Iterable[Grade]) -> list[Grade]:
    return sorted(grades, key=name_order)


def queue_order(grade: Grade) -> tuple[bool, bool, float, str, str]:
    """Doubts first, by the points at stake. Then work to mark, by name."""
    doubts = grade.doubts
    stake = grade.max_score if grade.fault else max((d.at_stake for d in doubts), default=0.0)
    asked = any(doubt.asked for doubt in doubts)
    return asked, not (doubts or grade.fault), -stake, *name_order(grade)


def queue_of(grades: Iterable[Grade]) -> list[Grade]:
    """Those with a review or a fault. A team is listed once, unless its reviews differ."""
    cases: dict[object, Grade] = {}
    for grade in sorted((g for g in grades if g.reviews or g.fault), key=queue_order):
        doubts = tuple(review.key for review in grade.reviews)
        cases.setdefault((grade.attempt or grade.student.id, doubts), grade)
    return list(cases.values())


class ClassList:
    """Everyone's grade, whole or in brief."""

    def __init__(self, grades: Iterable[Grade] = ()) -> None:
        self.grades = list(grades)

    def in_state(self, state: str) -> list[Grade]:
        return [grade for grade in self.grades if grade.state == state]

    @property
    def final(self) -> list[Grade]:
        return [grade for grade in self.grades if grade.final]

    @property
    def in_doubt(self) -> list[Grade]:
        """Most points at stake first."""
        return sorted((grade for grade in self.grades if grade.doubts), key=queue_order)

    @property
    def to_mark(self) -> list[Grade]:
        """Those with a part that waits for a marker."""
        return [grade for grade in self.grades if grade.to_mark]

    @property
    def to_do(self) -> list[Grade]:
        return queue_of(self.grades)

    @property
    def everyone(self) -> list[Grade]:
        """Those who are left to do, in their order, and then the others by name."""
        left = sorted((g for g in self.grades if g.reviews or g.fault), key=queue_order)
        return left + by_name(g for g in self.grades if not (g.reviews or g.fault))

    @property
    def scores(self) -> list[float]:
        return [grade.score for grade in self.grades if grade.score is not None]

    @property
    def median(self) -> float | None:
        return statistics.median(scores) if (scores := self.scores) else None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(scores) if (scores := self.scores) else None
