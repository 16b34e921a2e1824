"""What `sync` needs of an LMS. Its folder's `api.py` implements this."""

from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Protocol

import httpx
from msgspec import Struct
from msgspec.structs import replace

from grader.delivery.ownership import ShownGrade
from grader.results import Author, Files, Message
from grader.support.http import HttpReply


class Terms(Struct, frozen=True):
    """How the assignment is set up in the LMS."""

    title: str
    maximum: Decimal
    takes_pages: bool = True
    charges_lateness: bool = False


class LmsVersion(Struct, frozen=True):
    """One student's view of a hand-in."""

    number: int
    """The LMS's number for the attempt."""
    stamp: str
    """Changes with the hand-in, which an LMS may let be edited within one attempt."""


class Attachment(Struct, frozen=True):
    name: str
    size: int
    url: str


class LmsWork(Struct, frozen=True):
    """A hand-in, before its files are downloaded."""

    versions: dict[str, LmsVersion]
    """By author."""
    time: datetime
    attachments: tuple[Attachment, ...]
    texts: Files
    """What was typed in the LMS, under the name that its download would give it."""
    due: datetime | None
    """As far as the listing tells. `Lms.due` has the last word."""
    forgiven: bool = False
    """The LMS says that it is not late, whatever the dates."""
    seconds_late: int | None = None
    """Staff have marked it as late by so much, whatever the dates."""
    doubts: tuple[Message, ...] = ()


class LmsClass(Struct, frozen=True):
    people: dict[str, Author]
    works: list[LmsWork]
    """Each student's are in the order in which they came."""
    drafts: list[str] = []
    excused: list[str] = []

    def without(self, students: set[str]) -> "LmsClass":
        """The same class without these students. Their partners keep the joint work."""
        works = (
            replace(work, versions={s: v for s, v in work.versions.items() if s not in students})
            for work in self.works
        )
        return LmsClass(
            {student: person for student, person in self.people.items() if student not in students},
            [work for work in works if work.versions],
            [student for student in self.drafts if student not in students],
            [student for student in self.excused if student not in students],
        )


class Standing(ShownGrade, frozen=True, kw_only=True):
    """What the LMS holds for one student and one attempt, just now."""

    current: LmsVersion | None
    """The latest work that they have submitted."""
    locked: str = ""
    """Why it must be left alone."""
    excused: bool = False
    """A grade given to their group passes them over."""
    hidden: str = ""
    """Why the student does not see it."""
    workflow: str = ""
    reopened: bool = False
    """A later attempt is open, so a grade saved now does not reach the gradebook."""
    feedback_reopens: bool = False
    """Saving feedback with no grade would open the next attempt."""


class Page(Struct, frozen=True):
    name: str
    content: bytes


class Posting(Struct, frozen=True):
    student: str
    number: int
    """The LMS's number for the attempt."""
    standing: Standing
    points: str | None
    """Without any, the grade stays as it stands."""
    comment: str
    page: int | None
    """What `Lms.upload` gave."""


class Lms(Protocol):
    name: str
    title: str
    address: str
    """Of the assignment's page, always spelt the same."""
    adds_comments: bool
    """A second push adds a comment, where the other kind of LMS replaces the first."""
    grades_each_attempt: bool
    """Each attempt has a grade of its own, and only the latest's reaches the gradebook."""
    uneven_group: Message
    """Why a group is left alone whose members' grades differ, and what staff can do."""

    def terms(self) -> Terms:
        """Called first in each round. UserError if grades cannot be pushed soundly."""

    def roll(self, history: bool) -> LmsClass:
        """With `history`, earlier attempts too if the LMS lists them."""

    def due(self, work: LmsWork) -> datetime | None:
        """The latest due date of its authors, with extensions and overrides."""

    def download(self, attachment: Attachment, into: IO[bytes]) -> None: ...

    def restore_names(self, files: Files) -> Files: ...

    def standing(self, student: str, number: int) -> Standing: ...

    def graded_with(self, student: str) -> Sequence[str]:
        """The others who must get this student's points at the same moment."""

    def grade_group(self, posting: Posting) -> None:
        """Give them and the student these points, unless `post` does that by itself."""

    def upload(self, student: str, page: Page) -> int:
        """Gives the number by which `post` attaches it. The student sees nothing yet."""

    def post(self, posting: Posting) -> None:
        """Success proves nothing: read it back."""


class Api(Struct, frozen=True):
    """What an LMS's `api.py` gives as `API`."""

    example: str
    """The address of an assignment's page, for messages."""
    locate: Callable[[httpx.URL], tuple[str, tuple[str, ...]] | None]
    """If the address is such a page: the site's folder on its host, and the page's numbers."""
    open: Callable[..., Lms]
    """Takes the `LmsSite`, then those numbers."""
    bearer: bool
    """The token goes in a header."""
    is_throttled: Callable[[HttpReply], bool] = lambda _: False
