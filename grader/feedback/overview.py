"""A class at a glance, gathered in one pass that keeps a short row for each student."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.feedback.plots import round_step
from grader.feedback.staff import staff_path
from grader.results import Author, CheckInfo, Message, MistakeInfo, Raised, Result, Rubric, Slip
from grader.scoring import Grade, OpenReview, part_maxima

FEWEST_IN_BULK = 3


class ClassRow(NamedTuple):
    student: Author
    state: str
    score: float | None
    parts: tuple[float | None, ...]
    doubts: tuple[OpenReview, ...]
    to_mark: tuple[str, ...]
    mistakes: tuple[str, ...]
    fault: str
    late: bool
    page: str
    staff_page: str
    team: frozenset[str]


@dataclass
class Alike:
    """Students whose code fails in the same way, which the catalogue does not name."""

    symptom: Message | Raised | CheckInfo | None
    rows: list[ClassRow] = field(default_factory=list)


@dataclass
class SameSlip:
    """Students who made one sort of slip in one function."""

    example: Slip
    students: list[tuple[ClassRow, int]] = field(default_factory=list)
    """Each with the line of theirs."""


class Bin(NamedTuple):
    low: float
    high: float
    students: int


class Overview:
    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self.maxima = part_maxima(rubric.settings)
        self.max_score = round(sum(self.maxima.values()), 6)
        self.rows: list[ClassRow] = []
        self._checks = {check.id: check for check in rubric.checks}
        self._met: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()
        self._alike: dict[str, Alike] = {}
        self._slips: dict[tuple[str, ...], SameSlip] = {}

    def add(self, grade: Grade) -> None:
        result = grade.result or Result((), ())
        row = ClassRow(
            grade.student,
            grade.state,
            grade.score,
            tuple(grade.parts[name].score for name in self.maxima),
            grade.doubts,
            grade.to_mark,
            tuple(d.mistake for d in result.diagnoses if d.mistake in self.rubric.mistakes),
            grade.fault,
            bool(grade.late_days or (grade.submission and grade.submission.late)),
            grade.page,
            staff_path(grade),
            frozenset(member.id for member in (grade.student, *grade.partners)),
        )
        self.rows.append(row)
        self._met.update(grade.checks.keys())
        self._passed.update(o.check for o in result.outcomes if o.status == "passed")
        for slip in (each.slip for each in grade.slips):
            group = self._slips.setdefault((slip.function, slip.kind, slip.change), SameSlip(slip))
            group.students.append((row, slip.line))
        if result.behaviour and not (row.mistakes or grade.slips):
            if result.behaviour not in self._alike:
                self._alike[result.behaviour] = Alike(self._symptom(result))
            self._alike[result.behaviour].rows.append(row)

    def in_state(self, state: str) -> list[ClassRow]:
        return [row for row in self.rows if row.state == state]

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def median(self) -> float | None:
        return statistics.median(scores) if (scores := self.scores) else None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(scores) if (scores := self.scores) else None

    @property
    def in_doubt(self) -> list[ClassRow]:
        """Most points at stake first."""
        rows = (row for row in self.rows if row.doubts)
        return sorted(rows, key=lambda row: -row.doubts[0].at_stake)

    @property
    def to_mark(self) -> list[ClassRow]:
        """Those with a part that waits for a marker."""
        return [row for row in self.rows if row.to_mark]

    @property
    def parts_to_mark(self) -> dict[str, list[ClassRow]]:
        """Each part that waits for a marker, and for whom."""
        rows = self.to_mark
        waiting = {part: [row for row in rows if part in row.to_mark] for part in self.maxima}
        return {part: own for part, own in waiting.items() if own}

    @property
    def cases(self) -> list[list[ClassRow]]:
        """Those in doubt, with each team together unless its members' doubts or scores differ."""
        groups = defaultdict(list)
        for row in self.in_doubt:
            groups[row.team, row.score, *(doubt.key for doubt in row.doubts)].append(row)
        return list(groups.values())

    @property
    def like_doubts(self) -> list[tuple[OpenReview, int]]:
        """One doubt of each kind that many students share, and how many they are."""
        groups: dict[str, dict[str, OpenReview]] = defaultdict(dict)
        for row in self.rows:
            for doubt in row.doubts:
                groups[doubt.kind][row.student.id] = doubt
        large = (list(group.values()) for group in groups.values() if len(group) >= FEWEST_IN_BULK)
        return [(doubts[0], len(doubts)) for doubts in sorted(large, key=len, reverse=True)]

    @property
    def causes(self) -> dict[str, list[ClassRow]]:
        """The ungraded, by cause: one fault of ours usually strikes many."""
        groups = defaultdict(list)
        for row in self.in_state("ungraded"):
            groups[row.fault].append(row)
        return groups

    @property
    def mistakes(self) -> list[tuple[MistakeInfo, list[ClassRow]]]:
        """The commonest first."""
        groups = defaultdict(list)
        for row in self.rows:
            for mistake in row.mistakes:
                groups[mistake].append(row)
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
