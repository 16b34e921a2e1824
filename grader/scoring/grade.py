"""A student's grade: everything that a page, a spreadsheet or an LMS is told about them.

All points are on the assignment's `scale`, so that parts and lines add up to the score.
"""

import hashlib
import re
from datetime import datetime
from typing import Literal

from grader.results import Author, Message, Record, Result, Slip, Submission, msg
from grader.scoring.decisions import FilePlace
from grader.scoring.regrades import RegradeRequest
from grader.settings import Mode
from grader.support.text import fold

State = Literal["graded", "ungraded", "missing"]

UNMARKED = "scoring.unmarked"
"""The one kind of review that closing cannot settle: it needs points."""
UNCONFIRMED = "scoring.unconfirmed"
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


class CheckScore(Record, frozen=True):
    part: str
    score: float
    """The points that count."""
    max_score: float
    auto_score: float | None = None
    """What the check itself gave, if staff have marked it."""
    mended: bool = False
    """What it gave is what the mended code earns, and not what its outcome says."""

    @property
    def by_staff(self) -> bool:
        return self.auto_score is not None

    @property
    def is_as_mended(self) -> bool:
        """The points that count are those of the mended code."""
        return self.mended and not self.overruled

    @property
    def overruled(self) -> bool:
        """Staff have given other points than the check did."""
        return self.auto_score not in (None, self.score)


class GivenItem(Record, frozen=True):
    """One of staff's own items, which this student has. Students read it."""

    number: int
    part: str
    text: str
    points: float
    """Within the part's `score`, unless staff have set that."""


class PlacedComment(Record, frozen=True):
    number: int
    """That of its decision, which undoes it."""
    text: str
    place: FilePlace


class PricedSlip(Record, frozen=True):
    slip: Slip
    part: str
    """Where it is charged first. Empty if it costs nothing."""
    cost: float


class PartScore(Record, frozen=True):
    score: float | None
    """None without a result, and for a manual part that nobody has marked."""
    auto_score: float | None
    """What the checks gave. None for a manual part."""
    max_score: float
    mode: Mode
    by_staff: bool = False
    pending: bool = False
    """Staff have yet to mark or confirm it."""
    charged: float = 0.0
    """What is taken from its checks' points for slips, when the mended code counts."""


class Line(Record, frozen=True):
    """Points added to the parts' sum, or taken from it when negative. Students read it."""

    kind: Literal["deduction", "late", "staff", "rounding"]
    message: Message
    points: float


class Changes(Record, frozen=True):
    """How an attempt's files differ from those of another, which staff had marked."""

    attempt: int
    """The gradebook's id of the other."""
    summary: Message
    """Names the files that changed, and those that did not."""
    same: dict[str, str]
    """The present name of each unchanged file, by the name that it had there."""
    untouched: tuple[str, ...]
    """The written parts that were marked there, wait here, and rest on the very same files."""


class OpenReview(Record, frozen=True):
    """For staff only."""

    key: str
    """Names it among one student's reviews, for closing it."""
    message: Message
    parts: tuple[str, ...]
    at_stake: float
    asked: bool = False
    """Staff have asked for the work again, and wait for it."""
    changes: Message | None = None
    """For a doubt on earlier marks: which files have changed since."""

    @property
    def kind(self) -> str:
        return self.message.id

    def with_changes(self, message: Message | None = None) -> Message:
        """Its message, or another wording of it, followed by its `changes`."""
        said = message or self.message
        return msg("scoring.and-changes", review=said, files=self.changes) if self.changes else said

    @property
    def is_doubt(self) -> bool:
        """False for work that merely waits to be marked or confirmed."""
        return self.kind not in (UNMARKED, UNCONFIRMED)


class EarlierComment(Record, frozen=True):
    """What staff wrote about another attempt than the one that is shown."""

    text: str
    attempt: int
    """Its place among the student's attempts, from 1. 0 if it is not one of them."""


class Grade(Record, frozen=True):
    student: Author
    state: State
    score: float | None
    """Rounded to `round_to`. None unless the state is `graded`, and in a public view."""
    auto_score: float | None
    """The score without staff's points."""
    max_score: float
    parts: dict[str, PartScore]
    """The parts that are switched on, in order."""
    checks: dict[str, CheckScore] = {}
    """The checks that count, in order. Each has an outcome in `result`."""
    items: tuple[GivenItem, ...] = ()
    lines: tuple[Line, ...] = ()
    slips: tuple[PricedSlip, ...] = ()
    reviews: tuple[OpenReview, ...] = ()
    """Most points at stake first."""
    total_mark: float | None = None
    """The total that staff have set, before rounding."""
    comment: str = ""
    """From staff, for the student, about this attempt."""
    placed_comments: tuple[PlacedComment, ...] = ()
    earlier_comment: EarlierComment | None = None
    since_marked: tuple[Changes, ...] = ()
    """For staff: one for each other attempt that has marks for something that now waits."""
    requests: tuple[RegradeRequest, ...] = ()
    """The student's regrade requests, oldest first. Some may be about other attempts."""
    result: Result | None = None
    """Without `extracts`. None also when staff set the total of someone who has no result."""
    fault: str = ""
    """For staff: why it is ungraded. Empty while it only waits its turn."""
    partners: tuple[Author, ...] = ()
    submission: Submission | None = None
    attempt: int = 0
    """The gradebook's id of the attempt that counts."""
    due: datetime | None = None
    """The student's own deadline."""
    late_days: int = 0
    released: bool = False
    """Staff have released it, whatever the policy says."""
    public_only: bool = False
    """Only the public checks are in `checks`, `parts` and `result`."""
    set_aside: bool = False
    """For a server's page: another attempt counts."""
    version: int = 0
    """Changes with each decision and attempt. A marker gives it back with their decision."""

    @property
    def final(self) -> bool:
        """May go to an LMS."""
        return self.score is not None and not self.reviews

    @property
    def by_staff(self) -> bool:
        """Staff have set the total."""
        return self.total_mark is not None

    @property
    def doubts(self) -> tuple[OpenReview, ...]:
        """The reviews that ask staff a question."""
        return tuple(review for review in self.reviews if review.is_doubt)

    @property
    def to_mark(self) -> tuple[str, ...]:
        """The parts that wait for a person to mark or confirm them."""
        return tuple(name for name, part in self.parts.items() if part.pending)

    @property
    def at_stake(self) -> float:
        return max((review.at_stake for review in self.reviews), default=0.0)

    @property
    def marks(self) -> dict[str, float]:
        """The points that staff have set, by part. The total's name is empty."""
        marks = {name: part.score or 0.0 for name, part in self.parts.items() if part.by_staff}
        return marks | ({} if self.total_mark is None else {"": self.total_mark})

    @property
    def page(self) -> str:
        """The feedback page's path from the output folder."""
        return f"feedback/{file_stem(self.student.id)}.html"


def file_stem(student: str) -> str:
    """A name that is safe in a path and a URL, and that no other id gets, even ignoring case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", student) and not WINDOWS_DEVICE.match(student):
        return student
    readable = "-".join(re.findall(r"[a-z0-9]+", fold(student)))[:48] or "student"
    mark = hashlib.sha256(student.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{readable}~{mark}"
