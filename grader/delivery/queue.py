"""What the server owes to one destination, and the sending of it.

What is owed follows from the gradebook alone: each final, released grade, less what has arrived.
No crash can therefore lose a delivery. Until a student's first final grade, a destination may also
take their provisional score.
"""

import hmac
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Protocol

import msgspec

from grader.delivery.sending import LeftAlone, Target, deliver, plan, postpone
from grader.errors import GraderFault
from grader.gradebook import Gradebook, Outgoing, acceptances, outgoing
from grader.gradebook.ledger import Retry, Send, entry_of, queue_of, set_owed
from grader.pipeline.processes import describe_fault
from grader.scoring import Grade, is_released
from grader.support.http import LONGEST_ASKED, RequestFailed


class Destination(Protocol):
    @property
    def name(self) -> str:
        """As the gradebook records it."""

    def wants(self, grade: Grade) -> bool:
        """It is asked of final grades, and of those that wait only for marking."""

    def target(self, owed: Outgoing) -> AbstractContextManager[Target]:
        """The student's place there, for one try."""


class TryOutcome(msgspec.Struct, frozen=True):
    """Of one try."""

    send: Send
    retry: Retry | None = None
    """None if it arrived."""
    quiet: float = 0
    """Seconds for which the destination asked to be left alone."""


class DeliveryQueue:
    def __init__(self, book: Gradebook, destination: Destination) -> None:
        self._book, self.destination = book, destination
        self._seen: dict[str, object] = {}
        self.changed: set[str] = set()
        """Those whose grade differs from the one delivered, until staff accept that."""

    def look_again(self, student: str) -> None:
        self._seen.pop(student, None)

    def collect(self, grades: Mapping[str, Grade], stop: Callable[[], bool]) -> None:
        """Look at each grade that changed, was released by the clock, or had a change accepted."""
        accepted, settings, now = acceptances(self._book), self._book.rubric.settings, _now()
        for forgotten in self._seen.keys() - grades.keys():
            self._seen.pop(forgotten, None)
            self.changed.discard(forgotten)
        for student, grade in grades.items():
            may_go = (grade.final or _awaits_marking(grade)) and is_released(settings, grade, now)
            state = grade.attempt, grade.version, may_go, accepted.get(student)
            if self._seen.get(student) != state and not stop():
                self._seen[student] = state
                try:
                    if (may_go and self.destination.wants(grade)) or student in self.changed:
                        self._owed(student)
                except BaseException:
                    self._seen.pop(student, None)
                    raise

    def tries(self) -> Iterator[TryOutcome]:
        """Try each send that is due, one for each step of the iteration."""
        for retry in queue_of(self._book, self.destination.name):
            if retry.is_due(_now()) and (found := self._owed(retry.student)):
                yield self._try(*found)

    def _owed(self, student: str) -> tuple[Outgoing, Send] | None:
        """What is owed at this moment. The ledger is made to agree with it."""
        book, name = self._book, self.destination.name
        owed = next(outgoing(book, name, [student], follow_attempts=True), None)
        (self.changed.add if owed and owed.status == "changed" else self.changed.discard)(student)
        if not (
            owed
            and (owed.may_go or (_awaits_marking(owed.grade) and not owed.sent))
            and is_released(book.rubric.settings, owed.grade, _now())
            and self.destination.wants(owed.grade)
        ):
            set_owed(book, name, student, False)
            return None
        entry, key = entry_of(book, name, student), self._key(owed)
        if (owed.status == "same" or key == entry.arrived) and not entry.unanswered:
            set_owed(book, name, student, False)
            return None
        send = plan(book, name, student, key, _now())
        set_owed(book, name, student, True)
        return owed, send

    def _key(self, owed: Outgoing) -> str:
        grade, last = owed.grade, owed.sent and owed.sent.at
        if not grade.final:
            return f"provisional {grade.attempt} {grade.score}/{grade.max_score}"
        place = self.destination.name, grade.student.id
        content = place, last, grade.attempt, grade.score, grade.max_score, grade.comment
        return hmac.digest(self._book.secret, msgspec.json.encode(content), "sha256")[:16].hex()

    def _try(self, owed: Outgoing, send: Send) -> TryOutcome:
        name, student = self.destination.name, owed.grade.student.id
        try:
            with self.destination.target(owed) as target:
                deliver(self._book, name, owed, send, target, _now)
        except Exception as error:
            is_worded = isinstance(error, LeftAlone | GraderFault)
            failure = error if is_worded else RequestFailed(describe_fault(error))
            asked = failure.retry_after if isinstance(failure, RequestFailed) else 0
            retry = postpone(self._book, name, student, failure, _now())
            return TryOutcome(send, retry, min(asked, LONGEST_ASKED))
        # The grade may have moved on while this one was on its way.
        self.look_again(student)
        return TryOutcome(send)


def _awaits_marking(grade: Grade) -> bool:
    return grade.score is not None and not grade.final and not grade.doubts


def _now() -> datetime:
    return datetime.now(UTC)
