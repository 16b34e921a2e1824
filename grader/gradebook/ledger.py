"""The ledger: for each student and destination, what we put there and what is on its way.

`deliveries.py` keeps the history of the grades that arrived. `grader.delivery` has the rules.
"""

import json
from collections.abc import Iterable
from datetime import datetime

import msgspec

from grader.gradebook.book import Gradebook
from grader.gradebook.statements import AMONG
from grader.results import Record


class GradeTrace(Record, frozen=True):
    """Something that a destination may show, and that we are free to replace."""

    points: float | None
    out_of: float | None = None
    """None if the points are on the destination's own scale."""
    word: str = ""
    """In place of points, a grade such as `B+` that staff told us to overwrite."""
    signature: str = ""
    """Who saved it, or when, if we have seen that."""
    reference: str = ""
    """Our mark in the feedback that went with it."""
    comment: str = ""
    row: str = ""
    """In a grade file, whose row it is: a group's grade fills several."""


class Send(Record, frozen=True):
    """One thing to send, however many tries it takes."""

    key: str
    """Stands for its content."""
    reference: str
    """The same at every try, so that the destination or we can tell that it has arrived."""
    since: datetime

    @property
    def id(self) -> str:
        """The reference, as the webhook and the log give it."""
        return f"msg_{self.reference}"


class LedgerEntry(Record, frozen=True):
    traces: tuple[GradeTrace, ...] = ()
    """Several only until we have seen which of them the destination holds."""
    arrived: str | None = None
    """The key of the last send that arrived."""
    count: int = 0
    """Of the sends that arrived or were given up for another."""
    send: Send | None = None
    """The one that has yet to arrive."""
    unanswered: str | None = None
    """The reference of a send that left, and that may or may not have arrived."""
    left: datetime | None = None
    """When something last left."""
    provisional: int | None = None
    """The attempt for which something short of its final grade may have arrived."""
    caveat: str = ""
    """Why what arrived is not yet the student's grade there."""


class Retry(Record, frozen=True):
    """How a send that is owed has fared so far."""

    destination: str
    student: str
    failures: int = 0
    due: float | None = 0
    """The time of its next try. None while it waits for staff."""
    trouble: str = ""

    def is_due(self, now: datetime) -> bool:
        return self.due is not None and self.due <= now.timestamp()


RETRIES = "SELECT destination, student, failures, due, trouble FROM ledger"


def entry_of(book: Gradebook, destination: str, student: str) -> LedgerEntry:
    return entries_of(book, destination, [student]).get(student, LedgerEntry())


def entries_of(
    book: Gradebook, destination: str, students: Iterable[str]
) -> dict[str, LedgerEntry]:
    sql = f"SELECT student, entry FROM ledger WHERE destination = ? AND student IN {AMONG}"
    rows = book.query(sql, destination, json.dumps(list(students)))
    return {student: msgspec.json.decode(entry, type=LedgerEntry) for student, entry in rows}


def save_entry(
    book: Gradebook, destination: str, student: str, entry: LedgerEntry, *, durable: bool = True
) -> None:
    with book.transaction(durable=durable) as db:
        # Selected from `people`, so that someone forgotten meanwhile stays so.
        db.execute(
            "INSERT INTO ledger (destination, student, entry) SELECT ?1, id, ?3 FROM people "
            "WHERE id = ?2 ON CONFLICT (destination, student) DO UPDATE SET entry = ?3",
            (destination, student, msgspec.json.encode(entry)),
        )


def retry_of(book: Gradebook, destination: str, student: str) -> Retry:
    rows = book.query(f"{RETRIES} WHERE destination = ? AND student = ?", destination, student)
    return Retry(*rows[0]) if rows else Retry(destination, student)


def save_retry(book: Gradebook, retry: Retry) -> None:
    with book.transaction(durable=False) as db:
        db.execute(
            "UPDATE ledger SET failures = ?3, due = ?4, trouble = ?5 "
            "WHERE destination = ?1 AND student = ?2",
            msgspec.structs.astuple(retry),
        )


def set_owed(book: Gradebook, destination: str, student: str, owed: bool) -> None:
    """Put a student in their destination's queue, or take them out."""
    where = "WHERE destination = ?1 AND student = ?2 AND owed != ?3"
    if book.query(f"SELECT 1 FROM ledger {where}", destination, student, owed):
        with book.transaction(durable=False) as db:
            sql = f"UPDATE ledger SET owed = ?3, due = 0, trouble = '' {where}"
            db.execute(sql, (destination, student, owed))


def queue_of(book: Gradebook, destination: str) -> list[Retry]:
    """The sends that are owed there, the one that is due first at the head."""
    rows = book.query(f"{RETRIES} WHERE destination = ? AND owed ORDER BY due", destination)
    return [Retry(*row) for row in rows]


def retry_now(book: Gradebook, destination: str, student: str | None = None) -> None:
    """End the wait of a destination's sends, or of one student's, even if it was for staff."""
    where = "WHERE destination = ?1 AND coalesce(student = ?2, 1) AND due IS NOT 0"
    if book.query(f"SELECT 1 FROM ledger {where} LIMIT 1", destination, student):
        with book.transaction() as db:
            db.execute(f"UPDATE ledger SET due = 0 {where}", (destination, student))
