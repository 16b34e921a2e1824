"""Closes reviews: those of one student, or the same for many."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.marking.deciding import decide
from grader.results import Author
from grader.scoring import (
    BETTER_COPY,
    NOT_ALL_GRADED,
    OLD_DOWNLOAD,
    OLD_ROSTER,
    OLDER,
    OTHER_TEAM,
    PARTNER_MARKED,
    READ_AGAIN,
    RENAMED,
    REPLACEMENT_OUTDATED,
    SIMILAR_ID,
    UNCONFIRMED,
    UNMARKED,
    Close,
    Grade,
    OpenReview,
)
from grader.scoring.reviews import MARKED_LATE, NOT_MARKED_LATE, STORED_AS, TIME_UNKNOWN

ONLY_BY_NAME = {
    *("intake.default-group", "intake.unclaimed", "sync.default-group"),
    *(BETTER_COPY, MARKED_LATE, REPLACEMENT_OUTDATED),
}
"""Doubts that a student had any part in the work, or that they should lose points: those that an
appeal gave, that another of their files earns, or that lateness costs."""
WHOSE_WORK = {
    *(NOT_ALL_GRADED, OLD_DOWNLOAD, OLD_ROSTER, OLDER, READ_AGAIN),
    *(OTHER_TEAM, PARTNER_MARKED, RENAMED, SIMILAR_ID),
    *("scoring.part-outdated", "scoring.total-outdated", "scoring.mark-orphaned"),
    *("intake.other-branch", "intake.unreadable-history", "intake.second-repository"),
}
"""Doubts that the right work or mark counts for this person. `all` never closes them for many."""
WORK_WAS_READ = {
    *WHOSE_WORK,
    *("intake.draft", "intake.not-on-roster", "intake.other-name", "intake.stray"),
    "intake.future-commit",
    *("loading.tie", "loading.other-interface", "scoring.choice-outdated"),
    *(TIME_UNKNOWN, NOT_MARKED_LATE, "scoring.lms-not-late", "scoring.partner-extended"),
}
"""Doubts that cannot be why a part has no point. Any other may mean that we missed some work."""


class Closed(NamedTuple):
    students: list[str]
    """Those of whom a review was closed."""
    skipped: list[Author]
    """Those with a doubt that stays open until it is closed under their name."""


def closings(grade: Grade, kind: str | None = None, part: str | None = None) -> list[Close]:
    """What closes a student's open reviews of this kind or key, or all that can be closed."""
    own = [Close(review.key) for review in _fitting(grade, kind, part)]
    return own + (_for_partners(grade, part) if kind in (None, UNCONFIRMED) else [])


def accepting(grade: Grade) -> list[Close]:
    """What agrees with a grade as it stands. A doubt that may hide a wrong zero stays open."""
    waiting = [r for r in grade.reviews if r.kind != UNMARKED and not r.asked]
    own = [Close(review.key) for review in waiting if not needs_name(grade, review)]
    return own + _for_partners(grade)


def needs_name(grade: Grade, review: OpenReview) -> bool:
    """Whether a doubt must not be closed among many: above all, if it may explain a zero."""
    if not review.is_doubt:
        return False
    if not grade.score or not grade.submission or review.kind in ONLY_BY_NAME:
        return True
    parts = (grade.parts[name] for name in review.parts or grade.parts if name in grade.parts)
    has_zero = any(part.max_score and part.score == 0 and not part.by_staff for part in parts)
    return has_zero and review.kind not in WORK_WAS_READ


def close_for_many(
    book: Gradebook,
    kind: str | None,
    *,
    by: str,
    reason: str = "",
    part: str | None = None,
    students: Iterable[str] | None = None,
    moment: datetime | None = None,
) -> Closed:
    """Close the reviews of one kind for these students, or for the class.

    With no kind it closes their doubts, and leaves the work that waits to be marked.
    """
    closed, moment = Closed([], []), moment or now()
    with book.transaction():
        for grade in book.grades(students):
            asked = [r for r in _fitting(grade, kind, part) if kind or r.is_doubt]
            allowed = [
                Close(review.key)
                for review in asked
                if not (review.asked or needs_name(grade, review))
                and (kind or review.kind not in WHOSE_WORK)
            ]
            if allowed:
                decide(
                    book, grade.student.id, allowed, by=by, reason=reason, team=False, moment=moment
                )
                closed.students.append(grade.student.id)
            if len(allowed) < len(asked):
                closed.skipped.append(grade.student)
    return closed


def _for_partners(grade: Grade, part: str | None = None) -> list[Close]:
    """What confirms, for a partner who joined since, the suggestions that this student has."""
    return [
        Close(UNCONFIRMED, name)
        for name, own in grade.parts.items()
        if grade.partners and part in (None, name)
        if own.mode == "suggested" and not (own.pending or own.by_staff)
    ]


def _fitting(grade: Grade, kind: str | None, part: str | None) -> list[OpenReview]:
    return [
        review
        for review in grade.reviews
        if (kind in _names(review) if kind else review.kind != UNMARKED)
        and (part is None or part in review.parts)
    ]


def _names(review: OpenReview) -> tuple[str, ...]:
    """What staff may call a review, to close it."""
    return review.kind, review.key, STORED_AS.get(review.kind, review.kind)
