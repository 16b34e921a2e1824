"""Puts outcomes, deductions, lateness and staff's decisions together into a grade."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from grader.messages import engine_messages, tell
from grader.results import Author, Findings, Message, Result, Review, Rubric, Submission, msg
from grader.scoring.deadlines import days_charged, days_late, due_for, in_zone, is_extended
from grader.scoring.decisions import AddPoints, Comment, Decision, MarkCheck, Release, SetPoints
from grader.scoring.grade import CheckScore, Grade, Line, PartScore
from grader.scoring.marks import Items, Marks, marks_on, placed_comments, standing_marks
from grader.scoring.points import check_scores, part_maxima, part_modes, rounded, scale_factor, tidy
from grader.scoring.reviews import (
    MARKED_LATE,
    NOT_MARKED_LATE,
    TIME_UNKNOWN,
    closed_keys,
    marks_of,
    open_reviews,
    part_review,
    review_key,
)
from grader.scoring.slips import Mending, is_outdone, mending_of
from grader.scoring.teams import PARTNER_EXTENDED, Partners
from grader.scoring.wording import with_plain_notes
from grader.settings.lateness import Lateness

NOBODY = Author("")
ALONE = Partners()
HALF_A_HUNDREDTH = 0.00501
"""Rounding by no more than this does not show on a page."""


def score(
    rubric: Rubric,
    result: Result | None,
    student: Author = NOBODY,
    submission: Submission | None = None,
    decisions: Sequence[Decision] = (),
    digest: str = "",
    fault: str = "",
    partners: Partners = ALONE,
    items: Items | None = None,
) -> Grade:
    """Grade a hand-in whose content is `digest`. With no result and no submission, it is missing.

    `decisions` are those that were made for this student, oldest first.
    """
    settings = rubric.settings
    checks = check_scores(rubric, result) if result else {}
    judged = settings.judged_parts
    if result and any(c.part in judged and c.id not in checks for c in rubric.checks):
        result, checks, fault = None, {}, tell("scoring.outdated")

    work = submission or Submission((student,))
    due = due_for(settings.lateness, work, decisions, partners.extensions(personal=True))
    on_time = work.origin.on_time
    extended = bool(partners.extensions(personal=True)) or is_extended(decisions)
    late_days = days_charged(settings.lateness, due, work, extended=extended)
    max_score = tidy(sum(part_maxima(settings).values()))
    mending = mending_of(rubric, result, checks)
    repaired = result.repair.credits if result and result.repair else {}
    marks = marks_on(
        mending.checks, part_maxima(settings), items or {}, decisions, digest, repaired
    )
    if marked := {name: check.score for name, check in marks.checks.items() if check.by_staff}:
        mending = mending_of(rubric, result, checks, marked)
    parts = _parts(rubric, result, marks, mending, decisions, digest)

    def bounded(points: Iterable[float | None], lines: Iterable[Line]) -> float:
        total = sum(filter(None, points)) + sum(line.points for line in lines)
        return tidy(min(max_score, max(0.0, total)))

    total = auto_score = total_mark = None
    lines: list[Line] = []
    if result:
        lines = _penalties(rubric, result.findings, late_days, max_score)
        auto_score = bounded((part.auto_score for part in parts.values()), lines)
        lines += [
            Line("staff", msg("scoring.added"), tidy(_share(d.action) * max_score))
            for d in decisions
            if isinstance(d.action, AddPoints)
        ]
        total = bounded((part.score for part in parts.values()), lines)
    if (mark := marks_of(decisions).get("")) and isinstance(mark.action, SetPoints):
        total = total_mark = tidy(_share(mark.action) * max_score)
        so_far = sum(p.score or 0 for p in parts.values()) + sum(line.points for line in lines)
        lines.append(Line("staff", msg("scoring.total-set"), tidy(total - so_far)))

    if total is not None:
        exact, total = total, rounded(total, max_score, settings.round_to)
        if abs(total - exact) > HALF_A_HUNDREDTH:
            message = msg("scoring.rounded", step=settings.round_to)
            lines.append(Line("rounding", message, tidy(total - exact)))

    found = result.findings.reviews if result else ()
    on_points = [
        *(review for review in found if not is_outdone(rubric, review, checks, mending)),
        *partners.doubts(digest, checks, items or {}),
    ]
    on_points += mending.doubts
    on_person = [*work.reviews]
    if result and settings.lateness.percent_per_day and not on_time and not mark:
        on_person += _lateness_doubts(settings.lateness, work, late_days, partners)
    if result and not mark:
        on_person += _orphaned_marks(rubric, decisions, digest)
    comments = [
        d.action.text for d in decisions if isinstance(d.action, Comment) and d.digest == digest
    ]
    return Grade(
        student=student,
        state="graded" if total is not None else "ungraded" if submission or fault else "missing",
        score=total,
        auto_score=auto_score and rounded(auto_score, max_score, settings.round_to),
        max_score=max_score,
        parts={name: _tidy_part(part) for name, part in parts.items()},
        checks={
            name: CheckScore(c.part, tidy(c.score), tidy(c.max_score), c.auto_score, c.mended)
            for name, c in marks.checks.items()
        },
        items=marks.items,
        lines=tuple(lines),
        slips=mending.slips,
        reviews=open_reviews(parts, on_points, on_person, decisions, digest, marks.outdated),
        total_mark=total_mark,
        comment=comments[-1] if comments else "",
        placed_comments=placed_comments(decisions, digest),
        result=result and replace(result, extracts={}, findings=with_plain_notes(result.findings)),
        fault="" if result else fault,
        partners=tuple(member for member in work.authors if member.id != student.id),
        submission=submission,
        due=due,
        late_days=late_days,
        released=any(isinstance(d.action, Release) for d in decisions),
    )


def _share(action: SetPoints | AddPoints) -> float:
    return action.points / action.out_of if action.out_of else 0.0


def _unwritten(rubric: Rubric, result: Result | None) -> set[str]:
    """The suggested parts whose every check found nothing to mark. They need nobody."""
    empty = {o.check for o in result.outcomes if o.nothing_handed_in} if result else set()
    if not empty:
        return set()
    written = {check.part for check in rubric.checks if check.points and check.id not in empty}
    return {name for name, mode in part_modes(rubric).items() if mode == "suggested"} - written


def _orphaned_marks(rubric: Rubric, decisions: Sequence[Decision], digest: str) -> Iterator[Review]:
    """Staff's points for a part or a check that the assignment has lost, as by a renaming."""
    for part in marks_of(decisions):
        if part and part not in rubric.settings.parts:
            yield Review(msg("scoring.mark-orphaned", name=part))
    for made in standing_marks(decisions, digest):
        match made.action:
            case MarkCheck(name, agrees=False) if all(c.id != name for c in rubric.checks):
                yield Review(msg("scoring.mark-orphaned", name=name))


def _lateness_doubts(
    lateness: Lateness, work: Submission, days: int, partners: Partners
) -> Iterator[Review]:
    """Where the late penalty, or the lack of one, rests on a date that may be wrong."""
    if work.time is None and work.late:
        yield Review(msg(MARKED_LATE))
    elif work.time is None:
        yield Review(msg(NOT_MARKED_LATE if work.origin.no_late_mark else TIME_UNKNOWN))
    if days and work.origin.no_late_mark:
        yield Review(msg("scoring.lms-not-late", days=days))
    theirs = partners.extensions(personal=False)
    if any(days_late(lateness, in_zone(lateness, due), work.time) < days for due in theirs):
        yield Review(msg(PARTNER_EXTENDED))


def _earned(checks: Mapping[str, CheckScore]) -> dict[str, float]:
    """By part: the points of its checks."""
    earned: dict[str, float] = {}
    for check in checks.values():
        earned[check.part] = earned.get(check.part, 0.0) + check.score
    return earned


def _parts(
    rubric: Rubric,
    result: Result | None,
    marks: Marks,
    mending: Mending,
    decisions: Sequence[Decision],
    digest: str,
) -> dict[str, PartScore]:
    set_points, closed = marks_of(decisions), closed_keys(decisions, digest)
    maxima, unwritten = part_maxima(rubric.settings), _unwritten(rubric, result)
    proposed, earned, parts = _earned(mending.checks), _earned(marks.checks), {}
    for name, mode in part_modes(rubric).items():
        most, added, auto, points = maxima[name], marks.added_to(name), None, None
        price = mending.charged.get(name, 0.0)
        charged = min(price, earned.get(name, 0.0))
        if result and mode != "manual":
            auto, points = proposed.get(name, 0.0) - price, earned.get(name, 0.0) - charged
        if result and added is not None:  # a part with no checks starts from full marks
            points = min(most, max(0.0, (most if points is None else points) + added))
        part = PartScore(points, auto, most, mode, charged=tidy(charged))
        if (mark := set_points.get(name)) and isinstance(mark.action, SetPoints):
            part = replace(part, score=_share(mark.action) * most, by_staff=True)
        elif result and mode != "auto" and most and "" not in set_points:
            confirmed = points is not None and review_key(part_review(name, part)) in closed
            if mode == "suggested" and marks.current:
                confirmed = confirmed or marks.cover(name, result.outcomes)
            part = replace(part, pending=not confirmed and name not in unwritten)
        parts[name] = part
    return parts


def _tidy_part(part: PartScore) -> PartScore:
    return replace(
        part,
        score=part.score and tidy(part.score),
        auto_score=part.auto_score and tidy(part.auto_score),
        max_score=tidy(part.max_score),
    )


def _deduction(rubric: Rubric, kind: str) -> Message:
    own = f"deduction.{kind}"
    known = own in rubric.messages or own in engine_messages()
    return Message(own) if known else msg("scoring.deduction", kind=kind)


def _penalties(rubric: Rubric, findings: Findings, days: int, max_score: float) -> list[Line]:
    settings = rubric.settings
    lines = [
        Line("deduction", _deduction(rubric, kind), -tidy(cost * scale_factor(settings)))
        for kind in dict.fromkeys(findings.deductions)
        if (cost := settings.deductions.get(kind))
    ]
    percent = min(days * settings.lateness.percent_per_day, settings.lateness.max_percent)
    if percent:
        message = msg("scoring.late", days=days, percent=float(percent))
        lines.append(Line("late", message, -tidy(max_score * percent / 100)))
    return lines
