"""Sends each final, released grade to each destination, until it has arrived.

What is owed follows from the gradebook alone: a grade, less what is recorded as delivered. No
crash can therefore lose a letter, and a letter's id follows from its content, so that one which
is sent again is recognised. The table only paces the retries.
"""

import hmac
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Protocol

import msgspec
from msgspec import Struct

from grader.gradebook import Gradebook, outgoing, record_sent
from grader.pipeline.processes import describe_fault
from grader.scoring import Grade, is_released
from grader.server.background import Bell, Loop
from grader.server.logs import log
from grader.server.roll import Roll

LONGEST_WAIT = 300
FAILURES_IN_A_ROW = 5
"""After so many, the receiver is taken to be down, and is left alone until the next step."""

TABLE = """
CREATE TABLE IF NOT EXISTS outbox (
    destination TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    letter TEXT NOT NULL,
    created REAL NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    due REAL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (destination, student)
)
"""
"""`due` is null for a letter that waits for staff."""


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

    def in_doubt(self, student: str) -> bool:
        """It may hold another grade than the one recorded, which must then be sent again."""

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
        book.add_tables(TABLE)

    def add(self, destination: Destination) -> None:
        self.couriers.append(courier := Courier(self, destination))
        if self._running:
            self._running.enter_context(courier.running())

    @contextmanager
    def running(self) -> Iterator[None]:
        """A destination that is added meanwhile is served at once."""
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
        sql = "SELECT destination, student, tries, trouble FROM outbox ORDER BY tries DESC, created"
        served = {courier.destination.name for courier in self.couriers}
        return [Waiting(*row) for row in self.book.query(sql) if row[0] in served]

    def retry_now(self) -> None:
        with self.book.transaction() as db:
            db.execute("UPDATE outbox SET due = 0")
        self.bell.ring()


class Courier(Loop):
    """Serves one destination, so that one which is down holds no other back."""

    def __init__(self, outbox: Outbox, destination: Destination) -> None:
        super().__init__("outbox", outbox.bell)
        self.outbox, self.book, self.destination = outbox, outbox.book, destination
        self.seen: dict[str, tuple[int, bool]] = {}
        self.changed: set[str] = set()
        """Those whose grade differs from the one delivered, until staff accept that."""
        self._last_delivery = 0
        self._quiet_until = 0.0

    def step(self) -> None:
        self._collect()
        if time.monotonic() < self._quiet_until:
            return
        sql = "SELECT student FROM outbox WHERE destination = ? AND due <= ? ORDER BY due, created"
        failures = 0
        for (student,) in self.book.query(sql, self.destination.name, time.time()):
            if self.stopping.is_set():
                return
            if letter := self._letter(student):
                failures = 0 if self._deliver(letter) else failures + 1
            if failures == FAILURES_IN_A_ROW:
                self._quiet_until = max(self._quiet_until, time.monotonic() + 2)
            if time.monotonic() < self._quiet_until:
                return

    def _collect(self) -> None:
        """Look at each grade that changed, was released by the clock, or had a change accepted."""
        sql = "SELECT id, student FROM deliveries WHERE id > ? AND NOT sent ORDER BY id"
        for number, student in self.book.query(sql, self._last_delivery):
            self._last_delivery = number
            self.seen.pop(student, None)
        settings, now = self.book.rubric.settings, datetime.now(UTC)
        for student, grade in self.outbox.roll.grades().items():
            state = grade.version, grade.final and is_released(settings, grade, now)
            if self.seen.get(student) != state and not self.stopping.is_set():
                self.seen[student] = state
                try:
                    if state[1] or student in self.changed:
                        self._letter(student)
                except BaseException:
                    self.seen.pop(student, None)
                    raise

    def _letter(self, student: str) -> Letter | None:
        """What is owed at this moment. The student's row is made to agree with it."""
        name, book = self.destination.name, self.book
        owed = next(outgoing(book, name, [student], follow_attempts=True), None)
        (self.changed.add if owed and owed.status == "changed" else self.changed.discard)(student)
        where = "WHERE destination = ? AND student = ?"
        rows = book.query(f"SELECT letter, created, tries FROM outbox {where}", name, student)
        if not (
            owed
            and owed.may_go
            and (owed.status != "same" or self.destination.in_doubt(student))
            and is_released(book.rubric.settings, owed.grade, datetime.now(UTC))
            and self.destination.wants(owed.grade)
        ):
            if rows:
                with book.transaction(durable=False) as db:
                    db.execute(f"DELETE FROM outbox {where}", (name, student))
            return None

        grade = owed.grade
        content = grade.attempt, grade.score, grade.max_score, grade.comment
        encoded = msgspec.json.encode((name, student, content, owed.sent and owed.sent.at))
        letter_id = "msg_" + hmac.digest(book.secret, encoded, "sha256")[:16].hex()
        if not rows or rows[0][0] != letter_id:
            rows = [(letter_id, time.time(), 0)]
            with book.transaction(durable=False) as db:
                db.execute(
                    "INSERT OR REPLACE INTO outbox (destination, student, letter, created) "
                    "SELECT ?, id, ?, ? FROM people WHERE id = ?",
                    (name, *rows[0][:2], student),
                )
        created = datetime.fromtimestamp(rows[0][1], UTC)
        return Letter(letter_id, grade, created, rows[0][2], self.outbox.feedback_url(grade))

    def _deliver(self, letter: Letter) -> bool:
        name = self.destination.name
        with self.book.transaction() as db:
            db.execute("UPDATE outbox SET tries = tries + 1 WHERE letter = ?", (letter.id,))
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
        self._quiet_until = time.monotonic() + asked
        with self.book.transaction(durable=False) as db:
            row = None if failure.final else time.time() + wait, str(failure), letter.id
            db.execute("UPDATE outbox SET due = ?, trouble = ? WHERE letter = ?", row)
        about = {"destination": self.destination.name, "letter": letter.id}
        log("result.undelivered", "warning", **about, tries=letter.tries + 1, cause=str(failure))
