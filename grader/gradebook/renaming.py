"""One student under two ids, as when their folder is renamed between two runs.

Two students can hand in the same files too, so staff say which it is.
"""

from collections import defaultdict
from collections.abc import Set

from grader.errors import UserError
from grader.gradebook.attempts import Attempt, touch
from grader.gradebook.book import Gradebook
from grader.gradebook.teams import hand_over
from grader.scoring import Close, Release


def note_renamed(book: Gradebook, present: Set[str]) -> None:
    """Send to review the files that staff marked under an id which the input no longer has."""
    with book.transaction() as db:
        absent = [person.id for person in book.people() if person.id not in present]
        marked = defaultdict(list)
        for student, decisions in book.decisions(absent).items():
            if not all(isinstance(decision.action, Close | Release) for decision in decisions):
                for last in book.attempts_of(student)[-1:]:
                    marked[_contents(book, last)].append((student, last))
        found = {
            (attempt.id, student)
            for attempt in (book.current_attempts() if marked else ())
            for student, last in marked.get(_contents(book, attempt), ())
            if attempt.id > last.id and present & set(attempt.students) - set(last.students)
        }
        changed = found ^ set(book.query("SELECT attempt, student FROM former_ids"))
        db.execute("DELETE FROM former_ids")
        db.executemany("INSERT INTO former_ids VALUES (?, ?)", found)
        for attempt in filter(None, (book.attempt(number) for number, _ in changed)):
            touch(db, attempt.students)


def _contents(book: Gradebook, attempt: Attempt) -> tuple[tuple[bytes], ...]:
    """Without the files' names, since a hand-in that is one file is renamed with its student."""
    return tuple(book.query("SELECT hash FROM files WHERE digest = ? ORDER BY 1", attempt.digest))


def merge(book: Gradebook, old: str, new: str) -> None:
    """`new` takes the attempts and decisions of `old`, whose row goes."""
    with book.transaction() as db:
        theirs, ours = book.attempts_of(old), book.attempts_of(new)
        if any(old in attempt.students for attempt in ours):
            raise UserError(f"{old} is an author of {new}'s hand-in: give their former id.")
        if not {_contents(book, a) for a in theirs} & {_contents(book, a) for a in ours}:
            raise UserError(
                f"Nobody with the id '{old}' handed in the same files as {new}: check the id."
            )
        hand_over(db, old, new)
        touch(db, {student for attempt in (*theirs, *ours) for student in attempt.students})
