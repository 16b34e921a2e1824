"""[lateness]: the due date, and what being late costs."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta

from grader.settings.base import Section

Percent = Annotated[float, Meta(ge=0, le=100)]


class Lateness(Section, frozen=True):
    due: datetime | None = None
    timezone: str = ""
    """Such as `Europe/Paris`: the zone of every time that states none, a worksheet's included."""
    extensions: dict[str, datetime] = {}
    """Student id → their own due date."""
    grace_minutes: Annotated[int, Meta(ge=0, le=100_000)] = 0
    percent_per_day: Percent = 0
    """Of the maximum, for each day begun. Off by default, since the LMS may charge it too."""
    max_percent: Percent = 100

    def __post_init__(self) -> None:
        if self.percent_per_day and self.due is None:
            raise ValueError("`percent_per_day` needs a `due` date")
        if self.timezone:
            try:
                ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise ValueError(
                    f"`timezone` is '{self.timezone}', not a name such as Europe/Paris"
                ) from None
        elif self.percent_per_day or any(
            time and not time.tzinfo for time in (self.due, *self.extensions.values())
        ):
            raise ValueError('These dates need a time zone, such as `timezone = "Europe/Paris"`')
