"""What the routes and the loops of one server share."""

import hashlib
import hmac
import re
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import MAXYEAR, datetime
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Request
from itsdangerous import URLSafeTimedSerializer

from grader.assignment import Assignment
from grader.feedback.words import Words
from grader.gradebook import Gradebook
from grader.pipeline.same_assignment import assignment_of
from grader.results import Rubric
from grader.sandbox import Backend
from grader.scoring import Grade, in_zone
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
    ) -> None:
        """The last two are for Run it. The assignment is by default the one that graded."""
        self.book, self.config = book, config
        if not book.blob(KEY):
            book.put_blob(KEY, secrets.token_bytes(32), personal=False)
        self._key = book.blob(KEY) or b""
        self.changes = Changes()
        self.roll = Roll(book)
        self.outbox = Outbox(book, self.roll, self.changes)
        self.viewer = SideProcess(VIEWING_SECONDS)
        self.views = ViewLibrary(book, picture_address)
        self.runs = Runs(lambda: assignment or assignment_of(book, may_have_changed=True), backend)
        self.loops: list[Loop] = []
        self.require_grading: Callable[[], None] = lambda: None
        """Raises UserError if work that staff sent to be graded again could not be."""

    @property
    def rubric(self) -> Rubric:
        """As of the latest run: `grade` may run beside a desk."""
        return self.book.rubric

    def stalled(self) -> list[Loop]:
        return [loop for loop in (*self.loops, *self.outbox.senders) if loop.trouble]

    def words(self, language: Language | None = None) -> Words:
        return Words.of(self.rubric, language)

    def local(self, time: datetime) -> datetime:
        """On the course's clocks."""
        if time.year == MAXYEAR:  # "never", which is out of range in some zones
            return time
        lateness = self.rubric.settings.lateness
        zone = in_zone(lateness, time.replace(tzinfo=None)).tzinfo
        return in_zone(lateness, time).astimezone(zone)

    def signer(self, purpose: str) -> URLSafeTimedSerializer:
        """What it signs for one purpose is worthless for another."""
        return URLSafeTimedSerializer(
            self._key, salt=purpose, signer_kwargs={"digest_method": hashlib.sha256}
        )

    def token(self, purpose: str, student: str, attempt: int) -> str:
        """Opens one student's attempt, and cannot be guessed from any other."""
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
        return f"{base or self.config.url}/feedback/{token}"


def picture_address(attempt: int, file: str) -> str:
    """The address of the pictures of one file, but for the number at its end."""
    return "/review/picture?" + urlencode({"attempt": attempt, "file": file, "number": ""})


def same(given: str, secret: str) -> bool:
    """Takes as long whatever part of the secret was right."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
