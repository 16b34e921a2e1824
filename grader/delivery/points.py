"""The number that a destination gets for a score."""

from decimal import Decimal

from grader.scoring.points import rounded


def scaled(score: float, out_of: float, maximum: Decimal, step: float) -> str:
    """A score on a destination's scale, written with a dot, which every LMS reads.

    On the assignment's own scale that is the score itself, which is a multiple of `step` already.
    """
    share = Decimal(repr(score)) / Decimal(repr(out_of)) if out_of else Decimal(0)
    points = rounded(float(max(share, Decimal(0)) * maximum), float(maximum), step)
    return f"{Decimal(repr(points)).normalize():f}"
