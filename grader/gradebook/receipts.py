"""Which of the senders' own ids belong to which attempt, so that nothing is taken in twice."""

from collections.abc import Iterable

from grader.gradebook.book import Gradebook

# What `sync` has pulled. A stamp stands for one version of a submission in the LMS.


def pulled_attempt(book: Gradebook, student: str, stamp: str) -> int | None:
    sql = "SELECT attempt FROM sync_taken WHERE student = ? AND stamp = ?"
    return next((attempt for (attempt,) in book.query(sql, student, stamp)), None)


def lms_number(book: Gradebook, student: str, attempt: int | None = None) -> int | None:
    """The LMS's number for one of our attempts, or for the latest that was pulled."""
    sql = "SELECT max(number) FROM sync_taken WHERE student = ? AND coalesce(attempt = ?, 1)"
    number: int | None = book.query(sql, student, attempt)[0][0]
    return number


def note_pulled(book: Gradebook, attempt: int, versions: Iterable[tuple[str, str, int]]) -> None:
    """`versions` has each author's id, stamp and number in the LMS."""
    rows = ((*version, attempt) for version in versions)
    with book.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO sync_taken VALUES (?, ?, ?, ?)", rows)


# What came through the upload hook


def upload_of(book: Gradebook, upload_id: str) -> tuple[str, int] | None:
    """The student and the attempt of an upload that is stored."""
    sql = "SELECT student, attempt FROM receipts WHERE id = ?"
    return next(iter(book.query(sql, upload_id)), None)


def note_upload(book: Gradebook, upload_id: str, student: str, attempt: int) -> None:
    with book.transaction() as db:
        db.execute("INSERT INTO receipts VALUES (?, ?, ?)", (upload_id, student, attempt))


def upload_ids(book: Gradebook, attempt: int) -> list[str]:
    sql = "SELECT id FROM receipts WHERE attempt = ? ORDER BY rowid"
    return [upload_id for (upload_id,) in book.query(sql, attempt)]


def has_uploaded(book: Gradebook, student: str) -> bool:
    """Whether they, or a partner for their team, have used the hook."""
    sql = (
        "SELECT 1 FROM receipts WHERE student = ?1 "
        "OR attempt IN (SELECT attempt FROM authors WHERE student = ?1) LIMIT 1"
    )
    return bool(book.query(sql, student))
