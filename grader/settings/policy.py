"""[policy]: attempts, and when results are released, for hand-ins that come one by one."""

from typing import Annotated, Literal

from msgspec import Meta

from grader.settings.base import Section

Count = Annotated[int, Meta(ge=1, le=1_000_000)]


class Policy(Section, frozen=True):
    attempts: Count | None = None
    """For each student, in all. No limit by default."""
    attempts_per_hour: Count = 10
    keep: Literal["last", "best"] = "last"
    release: Literal["due", "at-once", "staff"] = "due"
    """When students see hidden results and their grade. `due` is at once if there is no date."""
    anonymous_marking: bool = False
    """Markers see no names. Instructors do."""
    regrade_days: Annotated[float, Meta(ge=0, le=3650)] = 7
    """How long a student may question a grade, once they can see it final. 0 takes no requests."""
    regrade_requests: Count = 3
    """For each student or team, in all."""
