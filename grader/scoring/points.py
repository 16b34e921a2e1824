"""From outcomes to points: a part's points are shared among its checks."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from grader.results import Outcome, Result, Rubric
from grader.scoring.grade import CheckScore
from grader.settings import Mode, Settings


@lru_cache(maxsize=1024)  # rounding is slow, and a class has few distinct values
def tidy(points: float) -> float:
    """Without the noise of binary fractions, so that full marks equal the maximum."""
    return round(points, 6) + 0.0


@lru_cache(maxsize=1024)
def rounded(points: float, maximum: float, step: float) -> float:
    """Points to the nearest step, halves going up. Full marks stay full, and nothing is above."""
    if points >= maximum:
        return maximum
    size = Decimal(repr(step))
    # Points carry six decimals: 15.4999995 stands for a half.
    steps = (Decimal(repr(points)) / size).quantize(Decimal("1e-4"))
    return min(maximum, float(steps.to_integral_value(ROUND_HALF_UP) * size) + 0.0)


def scale_factor(settings: Settings) -> float:
    total = sum(part.points for part in settings.parts.values() if part.enabled)
    return settings.scale / total if settings.scale and total else 1.0


def part_maxima(settings: Settings) -> dict[str, float]:
    """What each part that is switched on is worth, on the assignment's scale."""
    factor = scale_factor(settings)
    return {name: part.points * factor for name, part in settings.parts.items() if part.enabled}


def part_modes(rubric: Rubric) -> dict[str, Mode]:
    """A part in which no check can earn points is left to staff, rather than lost by everyone."""
    earning = {check.part for check in rubric.checks if check.points}
    return {
        name: part.mode if name in earning or not part.points else "manual"
        for name, part in rubric.settings.parts.items()
        if part.enabled
    }


def check_scores(rubric: Rubric, result: Result) -> dict[str, CheckScore]:
    """The points of each check that counts and has an outcome."""
    maxima, judged = part_maxima(rubric.settings), rubric.settings.judged_parts
    weights: dict[str, float] = defaultdict(float)
    for check in rubric.checks:
        weights[check.part] += check.points
    outcomes = {outcome.check: outcome for outcome in result.outcomes}
    scores = {}
    for check in rubric.checks:
        if check.part in judged and check.id in outcomes:
            worth = check.points and maxima[check.part] * check.points / weights[check.part]
            scores[check.id] = CheckScore(check.part, worth * _credit(outcomes[check.id]), worth)
    return scores


def _credit(outcome: Outcome) -> float:
    if outcome.status == "passed":
        return 1.0
    return min(1.0, outcome.credit) if outcome.credit > 0 else 0.0
