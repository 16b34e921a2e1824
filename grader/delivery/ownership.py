"""Tells a grade of ours at a destination from one that a person put there.

A send may replace only what is ours. That is nothing at all, or the points of one of the ledger's
traces, which nobody else has saved since, as far as the destination tells.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct
from msgspec.structs import replace

from grader.delivery.points import scaled
from grader.gradebook import Delivery
from grader.gradebook.ledger import GradeTrace

TOLERANCE = 0.0051
"""An LMS may keep only two decimals."""
REFERENCE = "[0-9a-f]{10}"


class ShownGrade(Struct, frozen=True, kw_only=True):
    """What a destination shows for one student, just now."""

    points: float | None
    blank: bool
    """There is no grade that a send would replace."""
    out_of: float | None = None
    word: str = ""
    """A grade that is no number."""
    decimals: int = 2
    """To which the points were rounded for showing."""
    signature: str = ""
    """Changes when someone else saves the grade. Empty where that cannot be told."""
    feedback: str | None = None
    """All comments and the names of all files. None where they are not shown."""
    comment: str = ""
    """The comment that a send would erase."""
    files: tuple[str, ...] = ()
    """The names of the files that a send would erase."""


def short(reference: str) -> str:
    """As much of a reference as feedback carries."""
    return reference[:10]


def signed_comment(comment: str, reference: str) -> str:
    return f"{comment} [{reference}]"


def page_name(reference: str) -> str:
    return f"feedback-{reference}.html"


def is_ours(
    shown: ShownGrade,
    traces: Sequence[GradeTrace],
    *,
    last: Delivery | None,
    going: GradeTrace | None,
    step: float,
) -> bool:
    """Whether sending what is `going` would replace nothing of a person's.

    Where a destination shows a bare number, the `last` delivery's is ours too, and so is the very
    number that is going, since that replaces nothing.
    """
    if shown.feedback is None and not shown.signature:
        if going and has_points(replace(shown, decimals=2), going):
            return True
        if last:
            traces = (*traces, GradeTrace(last.score, last.max_score))
    grade_is_ours = shown.blank or any(matches(shown, trace, step) for trace in traces)
    return grade_is_ours and _feedback_is_ours(shown, traces)


def matches(shown: ShownGrade, trace: GradeTrace, step: float) -> bool:
    """Whether this is that trace, untouched."""
    if shown.word or trace.word:
        return shown.word == trace.word
    if not (has_points(shown, trace) or has_points(shown, _as_sent(trace, shown.out_of, step))):
        return False
    if shown.signature and trace.signature:
        return shown.signature == trace.signature
    return shown.feedback is None or trace.reference in shown.feedback


def has_points(shown: ShownGrade, trace: GradeTrace) -> bool:
    """Whether it shows these points, once rescaled and rounded as the destination does."""
    points = trace.points
    if points is not None and trace.out_of and shown.out_of:
        points *= shown.out_of / trace.out_of
    if points is not None and shown.decimals < 2:
        last_digit = Decimal(10) ** -shown.decimals
        points = float(Decimal(f"{points:.5f}").quantize(last_digit, ROUND_HALF_UP))
    return same_points(shown.points, points)


def same_points(ours: float | None, theirs: float | None) -> bool:
    return ours == theirs if ours is None or theirs is None else abs(ours - theirs) < TOLERANCE


def trace_of(shown: ShownGrade, reference: str = "", comment: str = "") -> GradeTrace:
    """Notes what is shown as ours. `comment` is the one that we sent, if it may not be shown."""
    return GradeTrace(
        shown.points,
        word=shown.word,
        signature=shown.signature,
        reference=reference,
        comment=shown.comment or comment,
    )


def _as_sent(trace: GradeTrace, maximum: float | None, step: float) -> GradeTrace:
    """A score, as the points that we would send for it."""
    if trace.points is None or not trace.out_of or not maximum:
        return trace
    return GradeTrace(float(scaled(trace.points, trace.out_of, Decimal(repr(maximum)), step)))


def _feedback_is_ours(shown: ShownGrade, traces: Iterable[GradeTrace]) -> bool:
    if not all(re.fullmatch(page_name(REFERENCE), name) for name in shown.files):
        return False
    if not shown.comment:
        return True
    if known := [_letters(trace.comment) for trace in traces if trace.comment]:
        return _letters(shown.comment) in known
    return re.search(rf"\[{REFERENCE}\]\s*\Z", shown.comment) is not None


def _letters(comment: str) -> str:
    """An LMS's editor and filters change spaces and punctuation."""
    return "".join(filter(str.isalnum, comment))
