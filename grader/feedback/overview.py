"""A class at a glance, gathered in one pass that keeps each grade in brief."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.feedback.class_list import ClassList, in_brief
from grader.feedback.plots import round_step
from grader.feedback.staff import mistakes_of
from grader.results import CheckInfo, Message, MistakeInfo, Raised, Result, Rubric, Slip
from grader.scoring import Grade, OpenReview, part_maxima

FEWEST_IN_BULK = 3


@dataclass
class Alike:
    """Students whose code fails in the same way, which the catalogue does not name."""

    symptom: Message | Raised | CheckInfo | None
    rows: list[Grade] = field(default_factory=list)


@dataclass
class SameSlip:
    """Students who made one sort of slip in one function."""

    example: Slip
    students: list[tuple[Grade, int]] = field(default_factory=list)
    """Each with the line of theirs."""


class Bin(NamedTuple):
    low: float
    high: float
    students: int


class Overview(ClassList):
    """The list of a class, and what index.html says of it besides."""

    def __init__(self, rubric: Rubric) -> None:
        super().__init__()
        self.rubric = rubric
        self.maxima = part_maxima(rubric.settings)
        self.max_score = round(sum(self.maxima.values()), 6)
        self._checks = {check.id: check for check in rubric.checks}
        self._met: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()
        self._alike: dict[str, Alike] = {}
        self._slips: dict[tuple[str, ...], SameSlip] = {}

    def add(self, grade: Grade) -> None:
        result = grade.result or Result((), ())
        row = in_brief(grade)
        self.grades.append(row)
        self._met.update(grade.checks.keys())
        self._passed.update(o.check for o in result.outcomes if o.status == "passed")
        for slip in (each.slip for each in grade.slips):
            group = self._slips.setdefault((slip.function, slip.kind, slip.change), SameSlip(slip))
            group.students.append((row, slip.line))
        if result.behaviour and not (mistakes_of(self.rubric, grade) or grade.slips):
            if result.behaviour not in self._alike:
                self._alike[result.behaviour] = Alike(self._symptom(result))
            self._alike[result.behaviour].rows.append(row)

    @property
    def like_doubts(self) -> list[tuple[OpenReview, int]]:
        """One doubt of each kind that many students share, and how many they are."""
        groups: dict[str, dict[str, OpenReview]] = defaultdict(dict)
        for row in self.grades:
            for doubt in row.doubts:
                groups[doubt.kind][row.student.id] = doubt
        large = (list(group.values()) for group in groups.values() if len(group) >= FEWEST_IN_BULK)
        return [(doubts[0], len(doubts)) for doubts in sorted(large, key=len, reverse=True)]

    @property
    def causes(self) -> dict[str, list[Grade]]:
        """The ungraded, by cause: one fault of ours usually strikes many."""
        groups = defaultdict(list)
        for row in self.in_state("ungraded"):
            groups[row.fault].append(row)
        return groups

    @property
    def mistakes(self) -> list[tuple[MistakeInfo, list[Grade]]]:
        """The commonest first."""
        groups = defaultdict(list)
        for row in self.grades:
            for mistake in mistakes_of(self.rubric, row):
                groups[mistake.id].append(row)
        ranked = sorted(groups, key=lambda name: (-len(groups[name]), name))
        return [(self.rubric.mistakes[name], groups[name]) for name in ranked]

    @property
    def alike(self) -> list[Alike]:
        return sorted(self._alike.values(), key=lambda group: -len(group.rows))

    @property
    def slips(self) -> list[SameSlip]:
        """The commonest first."""
        return sorted(self._slips.values(), key=lambda group: -len(group.students))

    @property
    def distribution(self) -> list[Bin]:
        """Each bin holds its lower bound, and the last holds full marks too."""
        if not self.max_score:
            return []
        step = round_step(self.max_score, most_steps=12)
        last = math.ceil(round(self.max_score / step, 6)) - 1
        counts = Counter(min(last, int(round(score / step, 6))) for score in self.scores)
        return [
            Bin(n * step, min(self.max_score, (n + 1) * step), counts[n]) for n in range(last + 1)
        ]

    def pass_rates(self, part: str) -> list[tuple[CheckInfo, int, int]]:
        """A part's checks that carry points, with how many passed each and how many met it."""
        return [
            (check, self._passed[check.id], self._met[check.id])
            for check in self.rubric.checks
            if check.part == part and check.points and self._met[check.id]
        ]

    def _symptom(self, result: Result) -> Message | Raised | CheckInfo | None:
        failed = (outcome for outcome in result.outcomes if outcome.status == "failed")
        symptoms = (o.raised or o.message or self._checks.get(o.check) for o in failed)
        return result.first_fault or next(symptoms, None)


def overview_of(rubric: Rubric, grades: Iterable[Grade] | Overview) -> Overview:
    if isinstance(grades, Overview):
        return grades
    overview = Overview(rubric)
    for grade in grades:
        overview.add(grade)
    return overview
