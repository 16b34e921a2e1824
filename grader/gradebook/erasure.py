"""Erasing one person from the gradebook's file, and not only from its tables."""

import msgspec
from msgspec.structs import asdict, replace

from grader.errors import GraderFault
from grader.gradebook.attempts import describe
from grader.gradebook.book import Gradebook
from grader.gradebook.people import touch, words_of
from grader.gradebook.statements import now
from grader.gradebook.upgrade import BACKUPS
from grader.messages import msg, tell
from grader.results import Author, Origin, Submission
from grader.scoring import Decision, Extend

PASS_RECEIPTS = "UPDATE receipts SET student = ?, id = hex(randomblob(8)) WHERE attempt = ?"
"""The sender's own id for an upload may name the student, so it is replaced."""
LEFTOVERS = (
    "DELETE FROM attempts WHERE id NOT IN (SELECT attempt FROM authors)",
    "DELETE FROM results WHERE key NOT IN (SELECT key FROM gradings WHERE key IS NOT NULL)",
    "DELETE FROM files WHERE digest NOT IN (SELECT digest FROM attempts UNION "
    "SELECT coalesce(json_extract(CAST(decision AS TEXT), '$.action.files'), '') FROM decisions)",
    "DELETE FROM contents WHERE hash NOT IN (SELECT hash FROM files)",
    "UPDATE blobs SET content = x'' WHERE personal",
)


def erase(book: Gradebook, person: Author, by: str = "") -> list[str]:
    """Erase a person and keep them out. Gives their partners, who keep the joint work's grade."""
    book.query("PRAGMA secure_delete = ON")
    for backup in book.folder.glob(BACKUPS):
        backup.unlink()
    with book.transaction() as db:
        attempts = book.attempts_of(person.id)
        partners = sorted({student for a in attempts for student in a.students} - {person.id})
        dues = {grade.student.id: grade.due for grade in book.grades(partners)}
        for attempt in attempts:
            sql = "UPDATE attempts SET submission = ? WHERE id = ?"
            db.execute(sql, (describe(without(person, attempt.submission)), attempt.id))
            if attempt.uploader == person.id:
                heir = next((s for s in attempt.students if s != person.id), None)
                db.execute("UPDATE attempts SET uploader = ? WHERE id = ?", (heir, attempt.id))
                if heir:  # the partner's grade is still owed to whoever sent the upload
                    db.execute(PASS_RECEIPTS, (heir, attempt.id))
        db.execute("DELETE FROM people WHERE id = ?", (person.id,))
        book.keep_out(person)
        for statement in LEFTOVERS:
            db.execute(statement)
        touch(db, partners)
        for grade in list(book.grades(partners)):
            if (due := dues[grade.student.id]) and grade.due != due:
                reason = tell("gradebook.extension-kept")
                kept = Decision(Extend(due), "", reason, by, now(), for_team=True)
                book.store_decision(kept, [grade.student.id])
    return partners


def without(person: Author, submission: Submission) -> Submission:
    """A submission, less this author and each text that names them."""
    origin = asdict(submission.origin)
    return replace(
        submission,
        authors=tuple(author for author in submission.authors if author.id != person.id),
        origin=Origin(
            **{k: v for k, v in origin.items() if not (isinstance(v, str) and names(person, v))}
        ),
        reviews=tuple(
            review
            for review in submission.reviews
            if not names(person, msgspec.json.encode(review.message.args).decode())
        ),
    )


def names(person: Author, text: str) -> bool:
    """Whether a text holds this person's id or whole name, even run together as `lovelaceada`."""
    present, name = words_of(text), words_of(person.name)
    if any(own and own <= present for own in (words_of(person.id), name)):
        return True
    return len(name) > 1 and any(all(part in word for part in name) for word in present)


def scrub(book: Gradebook) -> None:
    """Earlier copies of a row linger in free pages and in the log, until both are rewritten."""
    book.query("VACUUM")
    [(busy, _, _)] = book.query("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise GraderFault(msg("gradebook.erased-data-in-log", path=book.path))
