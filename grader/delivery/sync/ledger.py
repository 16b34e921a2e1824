"""What the gradebook remembers of an LMS: which hand-ins were taken, and what was pushed."""

from datetime import datetime

import msgspec
from msgspec import Struct

from grader.delivery.sync.api import Version, Work
from grader.errors import UserError
from grader.gradebook import Gradebook

ADDRESS = "sync address"


class Intent(Struct, frozen=True):
    """Written before a push, so that one which lands unseen is still known as ours."""

    points: float | None
    reference: str
    at: datetime


class Pushed(Struct, frozen=True):
    key: str = ""
    """Of the last parcel that was read back."""
    count: int = 0
    held: tuple[float | None, str] | None = None
    """The points and signature in the LMS, when they were last known to be ours."""
    intent: Intent | None = None
    shared: float | None = None
    """The points that a push for another member of the group brought along."""


class Ledger:
    def __init__(self, book: Gradebook, address: str) -> None:
        """A folder serves one assignment of one LMS: ids from elsewhere would be other people."""
        self._book = book
        known = (book.blob(ADDRESS) or b"").decode()
        if known != address and book.people():
            source = known or "`grader grade` or `grader serve`"
            raise UserError(f"{book.folder} holds a class from {source}: give another --out.")
        book.put_blob(ADDRESS, address.encode(), personal=False)

    def attempt_of(self, student: str, version: Version) -> int | None:
        sql = "SELECT attempt FROM sync_taken WHERE student = ? AND stamp = ?"
        return next((row[0] for row in self._book.query(sql, student, version.stamp)), None)

    def number_of(self, student: str, attempt: int | None = None) -> int | None:
        """The LMS's number for one of our attempts, or for the latest that was taken."""
        sql = "SELECT max(number) FROM sync_taken WHERE student = ? AND coalesce(attempt = ?, 1)"
        number: int | None = self._book.query(sql, student, attempt)[0][0]
        return number

    def take(self, work: Work, attempt: int) -> None:
        rows = ((student, v.stamp, v.number, attempt) for student, v in work.versions.items())
        with self._book.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO sync_taken VALUES (?, ?, ?, ?)", rows)

    def pushed(self, student: str) -> Pushed:
        rows = self._book.query("SELECT pushed FROM sync_pushed WHERE student = ?", student)
        return msgspec.json.decode(rows[0][0], type=Pushed) if rows else Pushed()

    def note(self, student: str, pushed: Pushed) -> None:
        with self._book.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO sync_pushed SELECT id, ? FROM people WHERE id = ?",
                (msgspec.json.encode(pushed), student),
            )
