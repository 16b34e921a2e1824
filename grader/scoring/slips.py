"""Charges each slip once: the mended work counts, less a price for each edit, if that is better."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from grader.results import Repair, Result, Review, Rubric, msg
from grader.scoring.deadlines import days_late, in_zone
from grader.scoring.grade import CheckScore, Grade, PricedSlip
from grader.scoring.points import scale_factor, tidy
from grader.scoring.reviews import BETTER_COPY
from grader.settings import Settings

DEFAULT_PRICES = {"typing": 0.1, "other": 0.3}
"""As shares of the code's points."""
UNEXPLAINED_SHARE = 1 / 3
"""Losing more of the code's points than this, for no known cause, is a doubt."""

Points = dict[str, float]
"""By part."""


class Mending(NamedTuple):
    checks: Mapping[str, CheckScore]
    """With the points of the mended code if that counts, and else as handed in."""
    slips: tuple[PricedSlip, ...] = ()
    charged: Mapping[str, float] = {}
    """What each part pays for slips, out of its checks. Empty if the work counts as handed in."""
    doubts: tuple[Review, ...] = ()


def mending_of(
    rubric: Rubric,
    result: Result | None,
    checks: Mapping[str, CheckScore],
    marked: Mapping[str, float] | None = None,
) -> Mending:
    """`checks` are the points as handed in, and `marked` those that staff gave to some.

    Marks change neither which code counts nor what is charged, so each moves the total by just
    what it moves its check. They settle doubts, and may make up for a slip that is not mended.
    """
    if result is None or (repair := result.repair) is None:
        return Mending(checks)
    marked = marked or {}

    def earned(*layers: Mapping[str, float]) -> dict[str, float]:
        credits = {name: credit for layer in layers for name, credit in layer.items()}
        return {
            name: check.max_score * credits[name] if name in credits else check.score
            for name, check in checks.items()
        }

    def by_part(points: Mapping[str, float]) -> Points:
        found: Points = defaultdict(float)
        for name, check in checks.items():
            found[check.part] += points[name]
        return found

    code_points = sum(checks[name].max_score for name in repair.code_checks if name in checks)
    as_is, once_mended = earned(), earned(repair.credits)
    mended = by_part(once_mended)
    left, priced = dict(mended), []
    for slip in repair.slips:
        unmended = by_part(earned(repair.credits, slip.without))
        losses = {p: mended[p] - unmended[p] for p in mended if tidy(mended[p] - unmended[p]) > 0}
        cost = _charge(left, losses, _price(rubric, slip.kind, code_points))
        priced.append(PricedSlip(slip, next(iter(losses), ""), tidy(cost)))
    doubts: tuple[Review, ...] = ()
    if all(review.parts for review in result.findings.reviews):  # else staff look at it all anyway
        doubts = _doubts(repair, checks, once_mended, code_points, marked)
    if tidy(sum(left.values()) - sum(as_is.values())) > 0:
        counted = {
            name: replace(check, score=once_mended[name], mended=once_mended[name] != check.score)
            for name, check in checks.items()
        }
        return Mending(counted, tuple(priced), {p: mended[p] - left[p] for p in left}, doubts)
    # The slips then share what the work as handed in has lost by them.
    lost = sum(
        max(once_mended[name] - marked[name], 0.0) if name in marked else once_mended[name] - points
        for name, points in as_is.items()
        if once_mended[name] != points
    )
    asked = sum(each.cost for each in priced)
    share = min(1.0, max(lost, 0.0) / asked) if asked else 0.0
    shared = (PricedSlip(each.slip, each.part, tidy(each.cost * share)) for each in priced)
    return Mending(checks, tuple(shared), {}, doubts)


def is_outdone(
    rubric: Rubric, review: Review, checks: Mapping[str, CheckScore], mending: Mending
) -> bool:
    """Whether a doubt offers a copy that earns no more than the graded code does once mended.

    `checks` are the points as handed in.
    """
    if review.message.id != BETTER_COPY:
        return False
    credits = review.message.args["credits"]
    other = sum(c.max_score * credits[n] if n in credits else c.score for n, c in checks.items())
    code_points = sum(checks[name].max_score for name in credits if name in checks)
    other -= review.message.args.get("typos", 0) * _price(rubric, "typing", code_points)
    own = sum(check.score for check in mending.checks.values()) - sum(mending.charged.values())
    return bool(tidy(other - own) <= 0)


def may_see_edits(settings: Settings, grade: Grade, now: datetime) -> bool:
    """Whether the student may be shown how to mend their slips.

    Only their due date or a release by staff allows it. Results that are released at once do not.
    """
    if grade.released or not grade.slips:
        return grade.released
    in_lms = grade.submission and grade.submission.origin.lms_due
    dates = [due for due in (grade.due, in_lms and in_zone(settings.lateness, in_lms)) if due]
    return bool(dates) and days_late(settings.lateness, max(dates), now) > 0


def _price(rubric: Rubric, kind: str, code_points: float) -> float:
    prices = rubric.settings.slips
    price = prices.typing if kind == "typing" else prices.other
    if price is None:
        return DEFAULT_PRICES[kind] * code_points
    return price * scale_factor(rubric.settings)


def _charge(left: Points, losses: Points, price: float) -> float:
    """Take from `left` what a slip costs, and give that. Its own part is the first of `losses`."""
    is_cheap = sum(losses.values()) <= price
    owed = min(price, sum(losses.values()))
    taken = 0.0
    for part, loss in losses.items():
        step = min(left[part], loss if is_cheap else owed - taken)
        left[part] -= step
        taken += step
    return taken


def _doubts(
    repair: Repair,
    checks: Mapping[str, CheckScore],
    mended: Mapping[str, float],
    code_points: float,
    overruled: Collection[str],
) -> tuple[Review, ...]:
    open_checks = [name for name in repair.unexplained if name in checks and name not in overruled]
    lost = {name: checks[name].max_score - mended[name] for name in open_checks}
    if tidy(sum(lost.values()) - UNEXPLAINED_SHARE * code_points) <= 0:
        return ()
    parts = dict.fromkeys(checks[name].part for name, points in lost.items() if points)
    return (Review(msg("slips.unexplained"), tuple(parts)),)
