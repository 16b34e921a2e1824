"""What the routes and the loops of one lab share."""

import hashlib
import hmac
import re
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Annotated

from fastapi import Depends, Request
from itsdangerous import URLSafeTimedSerializer

from grader.assignment import Assignment
from grader.feedback.words import Words
from grader.gradebook import Gradebook
from grader.intake.matching import Directory
from grader.intake.roster import read_roster
from grader.marking.sharing import Marked, SharedLab
from grader.outputs import write_outputs
from grader.pipeline.same_assignment import assignment_of
from grader.results import Author, Rubric
from grader.sandbox import Backend
from grader.scoring import Grade
from grader.scoring.deadlines import on_clocks
from grader.server.addresses import Addresses
from grader.server.anonymity.pseudonyms import Pseudonyms, pseudonyms_of
from grader.server.background import Changes, Loop, SideProcess
from grader.server.config import Config
from grader.server.outbox import Outbox
from grader.server.roll import Roll
from grader.settings import Language
from grader.viewing.library import ViewLibrary
from grader.viewing.running import Runs

KEY = "server key"
VIEWING_SECONDS = 90


class Site:
    def __init__(
        self,
        book: Gradebook,
        config: Config,
        backend: Backend = "docker",
        assignment: Assignment | None = None,
        *,
        home: Gradebook | None = None,
        lab: str = "",
    ) -> None:
        """`backend` and `assignment`, by default the one that graded, are for Run it.

        A lab of a course is given the course's `home`, and its own id in the course.
        """
        self.book, self.config, self.lab = book, config, lab
        self.home = home or book
        """Keeps what all labs share: the key of sessions, staff and LTI. A lone lab's is `book`."""
        self.at = Addresses.of_lab(lab) if lab else Addresses()
        self._key, self._home_key = _key_of(book), _key_of(self.home)
        self.labs: Mapping[str, Site] = {}
        """The site of each lab, if this one is a course's."""
        self.opens: datetime | None = None
        """No hand-in is taken before then."""
        self.changes = Changes()
        self.roll = Roll(book)
        self.outbox = Outbox(book, self.roll, self.changes)
        self.viewer = SideProcess(VIEWING_SECONDS)
        self.views = ViewLibrary(book, self.at.picture)
        self.runs = Runs(lambda: assignment or assignment_of(book, may_have_changed=True), backend)
        self.loops: list[Loop] = []
        self.require_grading: Callable[[], None] = lambda: None
        """Raises UserError if work that staff sent to be graded again could not be."""

    @property
    def rubric(self) -> Rubric:
        """As of the latest run: `grade` may run beside a desk."""
        return self.book.rubric

    def place(self, visitor: Author, keys: Sequence[str]) -> Author:
        """Who a student is who comes from an LMS, which vouches for these ids of theirs."""
        return visitor

    def own_id(self, student: str) -> str:
        """The id in this gradebook of a student who has this one in `home`."""
        return student

    def course_id(self, own: str) -> str:
        """The id in `home` of a student who has this one in this gradebook."""
        return own

    def welcome(self, author: Author) -> Author:
        """Get ready for a hand-in from this student, and give them as it is to name them."""
        return author

    def is_stranger(self, author: Author) -> bool:
        """Whether there is a roster, and this sender of an upload is not on it."""
        if not (roster := self.book.blob("roster")):
            return False
        known = (grade.student for grade in self.book.grades([author.id]))
        return not any(map(_directory_of(roster).rows_of, (author, *known)))

    def refresh_outputs(self) -> list[str]:
        """Bring the folder up to date for an export. Gives lines for the user."""
        return write_outputs(self.book)

    @property
    def shared_lab(self) -> SharedLab:
        return SharedLab(self.book, self.home, self.own_id)

    def pseudonyms(self) -> Pseudonyms:
        return pseudonyms_of(self.book)

    def marked(self) -> list[Marked]:
        """How far each student's marking is."""
        return list(map(Marked.of, self.roll.grades().values()))

    def stalled(self) -> list[Loop]:
        return [loop for loop in (*self.loops, *self.outbox.senders) if loop.trouble]

    def words(self, language: Language | None = None) -> Words:
        return Words.of(self.rubric, language)

    def local(self, time: datetime) -> datetime:
        """On the course's clocks."""
        return on_clocks(self.rubric.settings.lateness, time)

    def signer(self, purpose: str) -> URLSafeTimedSerializer:
        """What it signs for one purpose is worthless for another. All labs sign alike."""
        return URLSafeTimedSerializer(
            self._home_key, salt=purpose, signer_kwargs={"digest_method": hashlib.sha256}
        )

    @property
    def mark(self) -> str:
        """Tells this server from any other on the same host. All its labs have the same."""
        return urlsafe_b64encode(hmac.digest(self._home_key, b"cookie 0 ", "sha256")).decode()[:8]

    def token(self, purpose: str, student: str, attempt: int) -> str:
        """Opens one student's attempt in this lab, and cannot be guessed from any other."""
        mark = hmac.digest(self._key, f"{purpose} {attempt} {student}".encode(), "sha256")
        return f"{attempt}-{urlsafe_b64encode(mark[:24]).decode()}"

    def holder(self, purpose: str, token: str) -> tuple[str, int] | None:
        """The student and the attempt that a token opens."""
        number = token.partition("-")[0]
        attempt = self.book.attempt(int(number)) if re.fullmatch("[0-9]{1,18}", number) else None
        for student in attempt.students if attempt else ():
            if same(token, self.token(purpose, student, int(number))):
                return student, int(number)
        return None

    def feedback_url(self, grade: Grade, base: str = "") -> str:
        token = self.token("feedback", grade.student.id, grade.attempt)
        return (base or self.config.url) + self.at(f"/feedback/{token}")


@lru_cache(maxsize=64)
def _directory_of(roster: bytes) -> Directory:
    return Directory(read_roster(roster, "roster").people, "roster")


def _key_of(book: Gradebook) -> bytes:
    with book.transaction():
        book.put_blob(KEY, key := book.blob(KEY) or secrets.token_bytes(32), personal=False)
    return key


def same(given: str, secret: str) -> bool:
    """Takes as long whatever part of the secret was right."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
