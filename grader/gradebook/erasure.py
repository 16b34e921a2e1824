"""Erasing one person from the gradebook's file, and not only from its tables."""

import msgspec
from msgspec.structs import asdict, replace

from grader.errors import GraderFault
from grader.gradebook.attempts import describe, touch
from grader.gradebook.book import Gradebook, words_of
from grader.gradebook.decisions import current_user, decide
from grader.results import Author, Origin
from grader.scoring import Extend

LEFTOVERS = (
    "DELETE FROM attempts WHERE id NOT IN (SELECT attempt FROM authors)",
    "DELETE FROM results WHERE key NOT IN (SELECT key FROM gradings WHERE key IS NOT NULL)",
    "DELETE FROM files WHERE digest NOT IN (SELECT digest FROM attempts)",
    "DELETE FROM contents WHERE hash NOT IN (SELECT hash FROM files)",
    "UPDATE blobs SET content = x'' WHERE personal",
)


def erase(book: Gradebook, person: Author) -> list[str]:
    """Gives the ids of their partners, who keep the joint work and its grade."""
    book.query("PRAGMA secure_delete = ON")
    with book.transaction() as db:
        attempts = book.attempts_of(person.id)
        partners = sorted({student for a in attempts for student in a.students} - {person.id})
        dues = {grade.student.id: grade.due for grade in book.grades(partners)}
        for attempt in attempts:
            old = attempt.submission
            kept = replace(
                old,
                origin=_without(person, old.origin),
                reviews=tuple(r for r in old.reviews if not _names(person, r.message.args)),
            )
            sql = "UPDATE attempts SET submission = ? WHERE id = ?"
            db.execute(sql, (describe(kept), attempt.id))
        db.execute("DELETE FROM people WHERE id = ?", (person.id,))
        for statement in LEFTOVERS:
            db.execute(statement)
        touch(db, partners)
        for partner, due in dues.items():
            if due and book.grade(partner).due != due:
                reason = "the team's, from a partner who was erased"
                decide(book, partner, [Extend(due)], by=current_user(), reason=reason)
    return partners


def scrub(book: Gradebook) -> None:
    """Earlier copies of a row linger in free pages and in the log, until both are rewritten."""
    book.query("VACUUM")
    [(busy, _, _)] = book.query("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise GraderFault(
            f"Another program is reading {book.path}, so erased data stays in its log file "
            "until that program closes it."
        )


def _without(person: Author, origin: Origin) -> Origin:
    """The origin, less each text that names this person."""
    return Origin(
        **{
            field: value
            for field, value in asdict(origin).items()
            if not (isinstance(value, str) and _names(person, value))
        }
    )


def _names(person: Author, value: object) -> bool:
    present = words_of(msgspec.json.encode(value).decode())
    return any(own and own <= present for own in (words_of(person.id), words_of(person.name)))
