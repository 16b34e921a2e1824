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
    """Filled in when it is decided, so that the mark follows a change of points or scale."""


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


class UseAttempt(Record, frozen=True, tag="UseAttempt"):
    """Make this attempt count, for as long as `latest` is the student's latest."""

    attempt: int
    latest: int


Action = (
    SetPoints | ClearPoints | AddPoints | Comment | Close | Extend | Release | Choose | UseAttempt
)


class Decision(Record, frozen=True):
    """One action, and the work that it was about. The gradebook notes for whom it was made."""

    action: Action
    digest: str = ""
    """Of the files that it was about. Empty if nothing had been handed in."""
    reason: str = ""
    """For staff only."""
    by: str = ""
    at: datetime | None = None
    attempt: int = 0
    """The id of the attempt that held those files."""
    for_team: bool = False
    """It was made for a whole team as that stood then, and not for one person."""
    number: int = 0
    """Set when it is read from the gradebook. It is the same for all for whom it was made."""
