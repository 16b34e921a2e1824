"""The server's sessions that were ended by signing out, and whose cookies have not yet expired."""

import time

from grader.gradebook.book import Gradebook


def end_session(book: Gradebook, session: str, seconds: float) -> None:
    """Remember for so many seconds that this session is over."""
    now = time.time()
    with book.transaction() as db:
        db.execute("DELETE FROM ended_sessions WHERE expires < ?", (now,))
        db.execute("INSERT OR REPLACE INTO ended_sessions VALUES (?, ?)", (session, now + seconds))


def has_ended(book: Gradebook, session: str) -> bool:
    return bool(book.query("SELECT 1 FROM ended_sessions WHERE id = ?", session))
