"""[lateness]: the due date, and what being late costs."""

from datetime import datetime

from grader.settings.base import Section


class Lateness(Section, frozen=True):
    due: datetime | None = None
