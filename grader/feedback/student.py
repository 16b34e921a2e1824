"""What one student is told, and in which order. The page and the terminal both follow it."""

from typing import Literal, NamedTuple

from grader.results import (
    CheckInfo,
    Diagnosis,
    Exhibit,
    MistakeInfo,
    Outcome,
    Picture,
    Raised,
    Result,
    Rubric,
)
from grader.scoring import CheckScore, Grade, PartScore
from grader.settings import Part, Text

Status = Literal["passed", "partial", "failed", "noted", "waiting"]
"""`noted` is a check that did not pass and is worth no points."""
Lead = Literal["diagnosis", "first-fault", "check", "praise", "nothing"]

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


class CheckView(NamedTuple):
    info: CheckInfo
    points: CheckScore
    outcome: Outcome
    status: Status
    exhibits: tuple[Exhibit, ...]

    @property
    def costs_points(self) -> bool:
        return self.status != "passed" and self.info.points > 0


class PartView(NamedTuple):
    id: str
    info: Part
    points: PartScore
    checks: list[CheckView]

    @property
    def passed(self) -> int:
        return sum(check.status == "passed" for check in self.checks)

    @property
    def waiting(self) -> dict[tuple[str, ...], list[CheckView]]:
        """The checks that did not run, by what they wait for."""
        groups: dict[tuple[str, ...], list[CheckView]] = {}
        for check in self.checks:
            if check.status == "waiting":
                groups.setdefault(check.outcome.waits_for, []).append(check)
        return groups


class Feedback:
    """A grade, arranged for reading."""

    def __init__(
        self, rubric: Rubric, grade: Grade, *, for_staff: bool = False, self_check: bool = False
    ) -> None:
        self.rubric, self.grade, self.self_check = rubric, grade, self_check
        self.result = grade.result or Result((), ())
        outcomes = {outcome.check: outcome for outcome in self.result.outcomes}
        self.checks = {
            info.id: _view(info, grade.checks[info.id], outcomes[info.id], for_staff)
            for info in rubric.checks
            if info.id in grade.checks
        }
        self.parts = [
            PartView(name, rubric.settings.parts[name], points, self._checks_of(name))
            for name, points in grade.parts.items()
        ]
        self.diagnoses: list[tuple[MistakeInfo, Diagnosis]] = [
            (rubric.mistakes[diagnosis.mistake], diagnosis)
            for diagnosis in self.result.diagnoses
            if diagnosis.mistake in rubric.mistakes
        ]
        in_order = [check for part in self.parts for check in part.checks]
        failed = [c for c in in_order if c.outcome.status == "failed"]
        self.first_failed = self._first_to_fix(in_order)
        self.lead = self._lead()
        if self.lead == "check" and self.first_failed:
            failed.insert(0, self.first_failed)
        self._first_to_raise: dict[Raised, CheckView] = {}
        for check in failed:
            if check.outcome.raised:
                self._first_to_raise.setdefault(check.outcome.raised, check)

    def leads_with(self, check: CheckView) -> bool:
        return self.lead == "check" and check is self.first_failed

    def told_in(self, check: CheckView) -> CheckView | None:
        """The other check under which this one's exception is shown."""
        first = check.outcome.raised and self._first_to_raise.get(check.outcome.raised)
        return first if first and first is not check else None

    def titles(self, checks: tuple[str, ...]) -> list[Text]:
        return [self.checks[name].info.title for name in checks if name in self.checks]

    @property
    def tally(self) -> tuple[int, int]:
        """How many of the checks that are worth points pass, and how many there are."""
        counted = [check for check in self.checks.values() if check.info.points]
        return sum(check.status == "passed" for check in counted), len(counted)

    @property
    def unchecked(self) -> list[tuple[Part, Literal["partly", "not"]]]:
        """The parts of a public view on which grading will say more.

        The kit's rubric holds no hidden check, so at home no part can be called complete.
        """
        hidden = {check.part for check in self.rubric.checks if not check.public}
        return [
            (part, "partly" if name in self.grade.parts else "not")
            for name, part in self.rubric.settings.parts.items()
            if part.enabled and (name in hidden or not hidden or name not in self.grade.parts)
        ]

    def _checks_of(self, part: str) -> list[CheckView]:
        return [check for check in self.checks.values() if check.info.part == part]

    def _first_to_fix(self, checks: list[CheckView]) -> CheckView | None:
        """The first check that failed, and costs points or holds back one that would earn some."""
        costly = [check for check in checks if check.costs_points]
        awaited = {name for check in costly for name in check.outcome.waits_for}
        failed = (check for check in checks if check.outcome.status == "failed")
        return next((c for c in failed if c.costs_points or c.info.id in awaited), None)

    def _lead(self) -> Lead:
        if self.diagnoses:
            return "diagnosis"
        raised = self.first_failed and self.first_failed.outcome.raised
        does_not_load = raised and (raised.type in SYNTAX_ERRORS or raised.function == "<module>")
        if self.result.first_fault and not does_not_load:
            return "first-fault"
        if self.first_failed:
            return "check"
        passed, total = self.tally
        return "praise" if passed == total > 0 else "nothing"


def all_public_pass(grade: Grade) -> bool:
    """Whether every check of a public view passes, leaving aside those worth no points."""
    return grade.result is not None and all(
        outcome.status == "passed"
        for outcome in grade.result.outcomes
        if outcome.check in grade.checks and grade.checks[outcome.check].max_score
    )


def _view(info: CheckInfo, points: CheckScore, outcome: Outcome, for_staff: bool) -> CheckView:
    status: Status = outcome.status
    if status == "failed":
        status = "noted" if not info.points else "partial" if outcome.credit > 0 else "failed"
    exhibits = tuple(e for e in outcome.exhibits if for_staff or not isinstance(e, Picture))
    return CheckView(info, points, outcome, status, exhibits)
