"""Sends each final, released grade to each destination, until it has arrived.

What is owed follows from the gradebook alone: a grade, less what is recorded as delivered. No
crash can therefore lose a letter. Its id is on disk before it first leaves and lasts as long as
its content, so that the receiver recognises one that is sent again.
"""

import hmac
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Protocol

import msgspec
from msgspec import Struct

from grader.gradebook import Gradebook, acceptances, outgoing, record_sent
from grader.pipeline.processes import describe_fault
from grader.scoring import Grade, is_released
from grader.server.background import Bell, Loop
from grader.server.logs import log
from grader.server.roll import Roll

LONGEST_WAIT = 300
FAILURES_IN_A_ROW = 5
"""After so many, the receiver is taken to be down, and is left alone until the next step."""

NO_ROW = "", "", 0.0, 0, False, False


class Letter(Struct, frozen=True):
    id: str
    """The same at every try."""
    grade: Grade
    created: datetime
    tries: int
    """Before this one. Any of them may have arrived."""
    feedback_url: str


class Undelivered(Exception):
    """Its text is for staff and the log. With `final`, only staff can have it tried again."""

    def __init__(self, cause: str, retry_after: float | None = None, final: bool = False) -> None:
        super().__init__(cause)
        self.retry_after, self.final = retry_after, final


class Destination(Protocol):
    @property
    def name(self) -> str:
        """As the gradebook records it."""

    def wants(self, grade: Grade) -> bool: ...

    def send(self, letter: Letter) -> None:
        """Returns once the letter has arrived."""


class Waiting(Struct, frozen=True):
    destination: str
    student: str
    tries: int
    trouble: str


class Outbox:
    def __init__(
        self, book: Gradebook, roll: Roll, bell: Bell, feedback_url: Callable[[Grade], str]
    ) -> None:
        self.book, self.roll, self.bell, self.feedback_url = book, roll, bell, feedback_url
        self.couriers: list[Courier] = []
        self._running: ExitStack | None = None
        self.may_send = threading.Event()

    @property
    def served(self) -> set[str]:
        return {courier.destination.name for courier in self.couriers}

    def add(self, destination: Destination) -> None:
        self.couriers.append(courier := Courier(self, destination))
        if self._running:
            self._running.enter_context(courier.running())

    @contextmanager
    def running(self, may_send: threading.Event) -> Iterator[None]:
        """A destination that is added meanwhile is served at once."""
        self.may_send = may_send
        with ExitStack() as self._running:
            for courier in self.couriers:
                self._running.enter_context(courier.running())
            yield

    def look_again(self, student: str) -> None:
        """For when a destination may now want a grade that has not changed."""
        for courier in self.couriers:
            courier.seen.pop(student, None)
        self.bell.ring()

    def waiting(self) -> list[Waiting]:
        sql = "SELECT destination, student, tries, trouble FROM outbox WHERE owed ORDER BY 3 DESC"
        served = self.served
        return [Waiting(*row) for row in self.book.query(sql) if row[0] in served]

    def retry_now(self) -> None:
        with self.book.transaction() as db:
            db.execute("UPDATE outbox SET due = 0")
        for courier in self.couriers:
            courier.quiet_until = 0
        self.bell.ring()


class Courier(Loop):
    """Serves one destination, so that one which is down holds no other back."""

    rest = 30  # each step goes through the class, and a course may have many columns

    def __init__(self, outbox: Outbox, destination: Destination) -> None:
        super().__init__("outbox", outbox.bell)
        self.outbox, self.book, self.destination = outbox, outbox.book, destination
        self.seen: dict[str, object] = {}
        self.changed: set[str] = set()
        """Those whose grade differs from the one delivered, until staff accept that."""
        self.quiet_until = 0.0

    def step(self) -> None:
        self._collect()
        if time.monotonic() < self.quiet_until or not self.outbox.may_send.is_set():
            return
        sql = "SELECT student FROM outbox WHERE destination = ? AND owed AND due <= ? ORDER BY due"
        failures = 0
        for (student,) in self.book.query(sql, self.destination.name, time.time()):
            if self.stopping.is_set():
                return
            if letter := self._letter(student):
                failures = 0 if self._deliver(letter) else failures + 1
            if failures == FAILURES_IN_A_ROW:
                self.quiet_until = max(self.quiet_until, time.monotonic() + 2)
            if time.monotonic() < self.quiet_until:
                return

    def _collect(self) -> None:
        """Look at each grade that changed, was released by the clock, or had a change accepted."""
        accepted, grades = acceptances(self.book), self.outbox.roll.grades()
        for forgotten in self.seen.keys() - grades.keys():
            self.seen.pop(forgotten, None)
            self.changed.discard(forgotten)
        settings, now = self.book.rubric.settings, datetime.now(UTC)
        for student, grade in grades.items():
            may_go = grade.final and is_released(settings, grade, now)
            state = grade.attempt, grade.version, may_go, accepted.get(student)
            if self.seen.get(student) != state and not self.stopping.is_set():
                self.seen[student] = state
                try:
                    if (may_go and self.destination.wants(grade)) or student in self.changed:
                        self._letter(student)
                except BaseException:
                    self.seen.pop(student, None)
                    raise

    def _letter(self, student: str) -> Letter | None:
        """What is owed at this moment. The student's row is made to agree with it."""
        book, name = self.book, self.destination.name
        owed = next(outgoing(book, name, [student], follow_attempts=True), None)
        (self.changed.add if owed and owed.status == "changed" else self.changed.discard)(student)
        where, row = "WHERE destination = ? AND student = ?", (name, student)
        sql = f"SELECT letter, content, created, tries, in_doubt, owed FROM outbox {where}"
        [(letter, written, created, tries, in_doubt, was_owed)] = book.query(sql, *row) or [NO_ROW]
        if not (
            owed
            and owed.may_go
            # A later grade whose answer was lost may have replaced the one that is recorded.
            and (owed.status != "same" or in_doubt)
            and is_released(book.rubric.settings, owed.grade, datetime.now(UTC))
            and self.destination.wants(owed.grade)
        ):
            if was_owed:
                with book.transaction(durable=False) as db:
                    db.execute(f"UPDATE outbox SET owed = 0 {where}", row)
            return None

        grade, last = owed.grade, owed.sent and owed.sent.at
        content = self._hash(row, last, grade.attempt, grade.score, grade.max_score, grade.comment)
        if content != written:
            letter, created, tries = f"msg_{self._hash(content, letter)}", time.time(), 0
        if content != written or not was_owed:
            with book.transaction(durable=False) as db:
                db.execute(
                    "INSERT OR REPLACE INTO outbox "
                    "SELECT ?, id, ?, ?, ?, ?, ?, 1, 0, '' FROM people WHERE id = ?",
                    (name, letter, content, created, tries, in_doubt, student),
                )
        address = self.outbox.feedback_url(grade)
        return Letter(letter, grade, datetime.fromtimestamp(created, UTC), tries, address)

    def _hash(self, *values: object) -> str:
        return hmac.digest(self.book.secret, msgspec.json.encode(values), "sha256")[:16].hex()

    def _deliver(self, letter: Letter) -> bool:
        name = self.destination.name
        with self.book.transaction() as db:
            sql = "UPDATE outbox SET tries = tries + 1, in_doubt = 1 WHERE letter = ?"
            db.execute(sql, (letter.id,))
        try:
            self.destination.send(letter)
        except Undelivered as failure:
            self._postpone(letter, failure)
        except Exception as error:
            self._postpone(letter, Undelivered(describe_fault(error)))
        else:
            with self.book.transaction() as db:
                record_sent(self.book, name, [letter.grade])
                db.execute("DELETE FROM outbox WHERE letter = ?", (letter.id,))
            # The grade may have moved on while this one was on its way.
            self.seen.pop(letter.grade.student.id, None)
            log("result.delivered", destination=name, letter=letter.id)
            return True
        return False

    def _postpone(self, letter: Letter, failure: Undelivered) -> None:
        asked = min(failure.retry_after or 0, 3600)
        wait = max(asked, min(2 ** min(letter.tries, 20), LONGEST_WAIT))
        self.quiet_until = time.monotonic() + asked
        with self.book.transaction(durable=False) as db:
            row = None if failure.final else time.time() + wait, str(failure), letter.id
            db.execute("UPDATE outbox SET due = ?, trouble = ? WHERE letter = ?", row)
        about = {"destination": self.destination.name, "letter": letter.id}
        log("result.undelivered", "warning", **about, tries=letter.tries + 1, cause=str(failure))
