"""Time: who is late, who may try again, and who may see their whole result."""

import math
from collections.abc import Iterable, Sequence
from datetime import MAXYEAR, UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from grader.results import Message, Record, Submission, msg
from grader.scoring.decisions import Decision, Extend
from grader.scoring.grade import Grade
from grader.settings import Settings
from grader.settings.lateness import Lateness

HOUR = timedelta(hours=1)


def in_zone(lateness: Lateness, time: datetime) -> datetime:
    """A time that states no zone is in the course's."""
    if time.tzinfo:
        return time
    if lateness.timezone:
        return time.replace(tzinfo=ZoneInfo(lateness.timezone))
    return time.replace(tzinfo=lateness.due.tzinfo if lateness.due else UTC)


def on_clocks(lateness: Lateness, time: datetime) -> datetime:
    """A time as the course's clocks show it."""
    if time.year == MAXYEAR:  # "never", which is out of range in some zones
        return time
    return in_zone(lateness, time).astimezone(in_zone(lateness, time.replace(tzinfo=None)).tzinfo)


def due_for(
    lateness: Lateness,
    submission: Submission,
    decisions: Iterable[Decision],
    of_partners: Iterable[datetime] = (),
) -> datetime | None:
    """A student's due date: the longest extension from staff, or else from the settings or the LMS.

    The class's due date may have moved past an extension since, and then holds instead.
    """
    if lateness.due is None:
        return None
    granted = [d.action.due for d in decisions if isinstance(d.action, Extend)][-1:]
    listed = [lateness.extensions[a.id] for a in submission.authors if a.id in lateness.extensions]
    if submission.origin.due:
        listed.append(submission.origin.due)
    own = [*granted, *of_partners] or listed
    return max(in_zone(lateness, time) for time in (lateness.due, *own))


def days_late(lateness: Lateness, due: datetime | None, time: datetime | None) -> int:
    """The days begun since the due date and its grace. A change of the clocks never adds one."""
    if due is None or time is None:
        return 0
    time = in_zone(lateness, time)
    seconds = time.timestamp() - due.timestamp() - 60 * lateness.grace_minutes
    if seconds <= 0:
        return 0
    if lateness.timezone:
        zone = ZoneInfo(lateness.timezone)
        then, now = (moment.astimezone(zone).utcoffset() or timedelta() for moment in (due, time))
        seconds -= max(0.0, (then - now).total_seconds())
    return max(1, math.ceil(seconds / 86_400))


def days_charged(
    lateness: Lateness, due: datetime | None, submission: Submission, *, extended: bool
) -> int:
    """The days of lateness that count. `extended`: staff have granted an extension here.

    An LMS may know what we do not: that the work is on time, or that its staff have marked it late.
    """
    origin, time = submission.origin, submission.time
    if origin.on_time:
        return 0
    if origin.seconds_late and due and time and not extended:
        due = in_zone(lateness, time) - timedelta(seconds=origin.seconds_late)
    return days_late(lateness, due, time)


def is_extended(decisions: Iterable[Decision]) -> bool:
    return any(isinstance(decision.action, Extend) for decision in decisions)


def is_released(settings: Settings, grade: Grade, now: datetime) -> bool:
    """Whether the student may see hidden results. A score must also be `final` to be shown."""
    return is_released_by(settings, grade.released, grade.due, now)


def is_released_by(settings: Settings, staff: bool, due: datetime | None, now: datetime) -> bool:
    """The same, from whether `staff` have released it and from the student's own `due` date."""
    if staff or settings.policy.release == "at-once":
        return True
    if settings.policy.release == "staff":
        return False
    # Within the grace an upload is still on time, so hidden results would help with it.
    return due is None or days_late(settings.lateness, due, now) > 0


class Refusal(Record, frozen=True):
    message: Message
    retry_after: int | None = None
    """In seconds. None when waiting will not help."""


def refuse_attempt(
    settings: Settings, earlier: Sequence[datetime], now: datetime
) -> Refusal | None:
    """Why a student whose attempts came at these times may not make another, if so."""
    policy = settings.policy
    if policy.attempts is not None and len(earlier) >= policy.attempts:
        return Refusal(msg("scoring.no-attempt-left", attempts=policy.attempts))
    recent = sorted(time for time in earlier if now - time < HOUR)
    if len(recent) < policy.attempts_per_hour:
        return None
    wait = math.ceil((recent[-policy.attempts_per_hour] + HOUR - now).total_seconds())
    minutes = math.ceil(wait / 60)
    return Refusal(
        msg("scoring.too-many-attempts", attempts=policy.attempts_per_hour, minutes=minutes), wait
    )
