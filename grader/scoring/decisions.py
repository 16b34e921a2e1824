"""What staff can decide about a student. Of two decisions on one thing, the later holds.

Gradebooks store these under their tags, so a tag stays when its class is renamed.
"""

from datetime import datetime

from grader.results import Choice, Record


class SetPoints(Record, frozen=True, tag="SetPoints"):
    points: float
    part: str = ""
    """Empty for the total, which then replaces parts, deductions and lateness alike."""
    out_of: float = 0.0
    """Filled in by the gradebook, so that the mark follows a change of points or scale."""


class ClearPoints(Record, frozen=True, tag="ClearPoints"):
    """Give a part, or the total, back to the checks."""

    part: str = ""


class AddPoints(Record, frozen=True, tag="AddPoints"):
    """A bonus, or a penalty when negative. Several add up."""

    points: float
    out_of: float = 0.0


class Comment(Record, frozen=True, tag="Comment"):
    text: str


class Close(Record, frozen=True, tag="Close"):
    """Settle the review with this key. Closing that of a suggested part confirms its points."""

    key: str


class Extend(Record, frozen=True, tag="Extend"):
    due: datetime


class Release(Record, frozen=True, tag="Release"):
    pass


class Choose(Record, frozen=True, tag="Choose"):
    choice: Choice


Action = SetPoints | ClearPoints | AddPoints | Comment | Close | Extend | Release | Choose


class Decision(Record, frozen=True):
    action: Action
    digest: str = ""
    """Of the hand-in that it was about."""
    reason: str = ""
    """For staff only."""
    by: str = ""
    at: datetime | None = None
