"""What `sync` needs of an LMS, in terms that fit both Moodle and Canvas."""

from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Protocol

import httpx
from msgspec import Struct

from grader.results import Author, Files, Message
from grader.support.http import HttpReply


class Terms(Struct, frozen=True):
    """How the assignment is set up in the LMS."""

    title: str
    maximum: Decimal
    takes_pages: bool = True
    charges_lateness: bool = False


class Version(Struct, frozen=True):
    """One student's view of a hand-in."""

    number: int
    """The LMS's number for the attempt."""
    stamp: str
    """Changes with the hand-in, which in Moodle can be edited within one attempt."""


class Attachment(Struct, frozen=True):
    name: str
    size: int
    url: str


class Work(Struct, frozen=True):
    """A hand-in, before its files are downloaded."""

    versions: dict[str, Version]
    """By author."""
    time: datetime
    attachments: tuple[Attachment, ...]
    texts: Files
    """What was typed in the LMS, under the name that its download would give it."""
    due: datetime | None
    """As far as the listing tells. `Lms.due` has the last word."""
    forgiven: bool = False
    """Staff have marked it as not late."""
    doubts: tuple[Message, ...] = ()


class Roll(Struct, frozen=True):
    people: dict[str, Author]
    works: list[Work]
    """Each student's are in the order in which they came."""
    drafts: list[str] = []


class Standing(Struct, frozen=True):
    """What the LMS holds for one student and one attempt, just now."""

    current: Version | None
    """Their latest hand-in. None if it is a draft."""
    points: float | None
    signature: str
    """Tells one saving of these points from another person's."""
    blank: bool
    """There is nothing that a push would replace."""
    feedback: str | None
    """Comments and the names of files. None if the LMS does not show them."""
    locked: str = ""
    """Why it must be left alone."""
    hidden: str = ""
    """Why the student does not see it."""
    workflow: str = ""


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

    def terms(self) -> Terms:
        """Called first in each round. UserError if grades cannot be pushed soundly."""

    def roll(self, history: bool) -> Roll:
        """With `history`, earlier attempts too if the LMS lists them."""

    def due(self, work: Work) -> datetime | None:
        """The latest due date of its authors, with extensions and overrides."""

    def download(self, attachment: Attachment, into: IO[bytes]) -> None: ...

    def restore_names(self, files: Files) -> Files: ...

    def standing(self, student: str, number: int) -> Standing: ...

    def graded_with(self, student: str) -> Sequence[str]:
        """The others to whom the LMS itself gives this student's grade."""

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
