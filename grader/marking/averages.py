"""Each marker's average on each item that people mark, and where one differs from the others."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, variance
from typing import NamedTuple

from grader.gradebook import Gradebook
from grader.marking.subjects import Authorship, standing_of
from grader.results import Rubric
from grader.scoring import Grade, Subject

FEWEST = 5
"""A marker is compared with the others once each side has marked so many hand-ins."""
LEAST_GAP = 0.1
"""A smaller share of an item's points is not worth a word between markers."""
STANDARD_ERRORS = 2.5
"""Chance alone seldom puts two means so far apart."""


class Average(NamedTuple):
    mean: float
    hand_ins: int
    gap: float | None
    """From the mean of all other markers, if it is more than chance would explain."""


class ItemAverages(NamedTuple):
    subject: Subject
    max_points: float
    by_marker: dict[str, Average]
    """By name."""

    @property
    def differs(self) -> bool:
        return any(average.gap is not None for average in self.by_marker.values())


def averages(book: Gradebook, grades: Mapping[str, Grade]) -> list[ItemAverages]:
    """For each item that two people or more have marked. A team's hand-in counts once."""
    rubric, decisions = book.rubric, book.decisions(list(grades))
    authorship = Authorship(rubric, book.items())
    hand_ins = {grade.attempt: grade for grade in grades.values() if grade.attempt}.values()
    found = []
    for part, subject in _marked_by_people(rubric):
        points, most = defaultdict(list), 0.0
        for grade in hand_ins:
            standing = standing_of(grade, subject)
            if standing.points is None or not _is_marked(grade, part, subject):
                continue
            if marker := authorship.marker_of(subject, decisions[grade.student.id]):
                points[marker].append(standing.points)
                most = standing.max_points
        if len(points) > 1:
            found.append(ItemAverages(subject, most, compared(points, most)))
    return found


def compared(points: Mapping[str, Sequence[float]], most: float) -> dict[str, Average]:
    """Each marker's points against those of all the others, by Welch's statistic."""
    found = {}
    for marker, own in sorted(points.items()):
        rest = [each for other, theirs in points.items() if other != marker for each in theirs]
        gap = None
        if min(len(own), len(rest)) >= FEWEST:
            error = math.sqrt(variance(own) / len(own) + variance(rest) / len(rest))
            apart = fmean(own) - fmean(rest)
            gap = apart if abs(apart) >= max(LEAST_GAP * most, STANDARD_ERRORS * error) else None
        found[marker] = Average(fmean(own), len(own), gap)
    return found


def _marked_by_people(rubric: Rubric) -> Iterator[tuple[str, Subject]]:
    """Each with its part."""
    for name, part in rubric.settings.parts.items():
        checks = [check.id for check in rubric.checks if check.part == name and check.points]
        if part.enabled and part.points and (part.mode != "auto" or not checks):
            yield name, Subject("part", name)
            if part.mode == "suggested":
                yield from ((name, Subject("check", check)) for check in checks)


def _is_marked(grade: Grade, part: str, subject: Subject) -> bool:
    """Whether its points are a person's, and count."""
    whole = grade.parts[part]
    if subject.kind == "part":
        return not whole.pending
    return not whole.by_staff and (grade.checks[subject.id].by_staff or not whole.pending)
