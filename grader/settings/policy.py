"""[policy]: attempts, and when results are released, for hand-ins that come one by one."""

from typing import Literal

from grader.settings.base import Section


class Policy(Section, frozen=True):
    keep: Literal["last", "best"] = "last"
