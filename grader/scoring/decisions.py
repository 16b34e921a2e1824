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
    for_class: bool = False
    """It is for everyone, whatever they hand in."""


class Comment(Record, frozen=True, tag="Comment"):
    text: str


class Close(Record, frozen=True, tag="Close"):
    """Settle the review with this key. Closing that of a suggested part confirms its points."""

    key: str
    part: str = ""
    """Filled in when it is decided: the part whose points it confirms, if any."""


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


class Replace(Record, frozen=True, tag="Replace"):
    """Grade staff's files in place of those that the decision is about."""

    files: str
    """Their digest."""


class MarkCheck(Record, frozen=True, tag="MarkCheck"):
    """Give one check this share of its points, whatever it found."""

    check: str
    credit: float
    agrees: bool = False
    """Filled in when it is decided: the check had given just that."""


class ClearCheck(Record, frozen=True, tag="ClearCheck"):
    """Let a check give its own points again."""

    check: str


class Item(Record, frozen=True):
    """An item that staff add to a part's rubric: points and words that they can give to many."""

    number: int
    part: str
    text: str = ""
    """Students read it."""
    points: float = 0.0
    out_of: float = 0.0
    """What the part was worth, so that the item follows a change of points or scale."""
    retired: bool = False
    """It is no longer offered. Those who have it keep it."""
    revision: int = 0
    by: str = ""
    at: datetime | None = None
    undoes: bool = False
    """This revision takes back the last one that stood."""

    def points_of(self, maximum: float) -> float:
        """Its points, in a part that is worth so much."""
        return round(self.points * maximum / self.out_of, 6) + 0.0 if self.out_of else 0.0


class GiveItem(Record, frozen=True, tag="GiveItem"):
    """It names the item and not its points, which staff may change later."""

    item: int


class TakeItem(Record, frozen=True, tag="TakeItem"):
    item: int


class FilePlace(Record, frozen=True):
    """Somewhere in a student's files. Numbers count from 1, and are 0 where they do not apply."""

    file: str
    line: int = 0
    cell: int = 0
    page: int = 0
    paragraph: int = 0
    x: float | None = None
    y: float | None = None
    """These two are shares of the page's width and height, from its top left corner."""
    excerpt: str = ""
    """The line or the passage that stands there."""


class CommentAt(Record, frozen=True, tag="CommentAt"):
    """A comment on one place. There may be many, and undoing one removes it."""

    text: str
    place: FilePlace


class AskAgain(Record, frozen=True, tag="AskAgain"):
    """Staff have asked for the work again, over the doubt with this key. It stays open."""

    key: str


class JoinTeam(Record, frozen=True, tag="JoinTeam"):
    """Staff have made this student an author of another's attempt."""

    attempt: int


OnPoints = SetPoints | ClearPoints | AddPoints | MarkCheck | ClearCheck | GiveItem | TakeItem
OnWork = Choose | UseAttempt | Replace | JoinTeam
Action = OnPoints | OnWork | Comment | CommentAt | Close | AskAgain | Extend | Release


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
