"""What is to go to the LMS for a student: public results until the release, then the grade."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from grader.delivery.points import scaled
from grader.delivery.sync.api import Terms
from grader.feedback.words import PlainWords
from grader.gradebook import Gradebook, Outgoing
from grader.messages import tell
from grader.results import Message, msg
from grader.scoring import Grade, days_late, is_released, public_view
from grader.settings import Settings
from grader.support.stamps import stamp_of


class Update(Struct, frozen=True):
    sending: Outgoing
    grade: Grade
    """As the student may see it."""
    points: str | None
    """On the LMS's scale. None before the release."""
    comment: str
    key: str
    """Changes with what is worth another push, and not with the page's wording."""


def update_for(
    book: Gradebook, sending: Outgoing, refusal: Message | None, terms: Terms, now: datetime
) -> Update | str:
    """What the LMS should show for this student now, or else why nothing goes."""
    rubric, grade = book.rubric, sending.grade
    settings, words = rubric.settings, PlainWords.of(rubric)
    if grade.state != "graded" or not grade.submission:
        return tell("syncing.held-ungraded")
    latest = grade
    if settings.policy.keep == "best":
        latest = book.grade(grade.student.id, book.attempts_of(grade.student.id)[-1].id)

    def time(of: Grade) -> str:
        assert of.submission and of.submission.time
        zone = ZoneInfo(settings.lateness.timezone) if settings.lateness.timezone else UTC
        return words.time(of.submission.time.astimezone(zone))

    if not _is_released(settings, grade, now):
        if not terms.takes_pages or not latest.result:
            return tell("syncing.held-until-release")
        # The latest, because which is the best would tell of the hidden results.
        grade, points, score, comment = public_view(rubric, latest), None, None, ""
        said = [msg("sync.public-results", time=time(latest))]
    elif sending.status == "held":
        return tell("syncing.held-in-review")
    elif sending.status == "changed":
        return tell("syncing.held-changed")
    else:
        assert grade.score is not None
        if sending.sent and sending.status == "same":  # frozen: it goes again as it went
            score, out_of, comment = (
                sending.sent.score,
                sending.sent.max_score,
                sending.sent.comment,
            )
        else:
            score, out_of, comment = grade.score, grade.max_score, grade.comment
        points = scaled(score, out_of, terms.maximum, settings.round_to)
        shown, maximum = (words.number(float(n), ".10g") for n in (points, terms.maximum))
        said = [msg("sync.graded", time=time(grade), points=shown, maximum=maximum)]
        if latest.attempt != grade.attempt:
            said.append(msg("sync.best-counts", time=time(latest)))
        if terms.takes_pages:
            said.append(msg("sync.see-page"))
    if refusal:
        said += [msg("sync.not-counted"), refusal]

    facts = grade.attempt, latest.attempt, points, score, comment, [m.id for m in said]
    return Update(sending, grade, points, " ".join(map(words, said)), stamp_of(*facts))


def _is_released(settings: Settings, grade: Grade, now: datetime) -> bool:
    """A due date that only the LMS knows of holds the hidden results back too."""
    due = grade.submission.origin.lms_due if grade.submission else None
    still_open = due and not days_late(settings.lateness, due, now)
    if still_open and settings.policy.release == "due" and not grade.released:
        return False
    return is_released(settings, grade, now)
