"""Notices one student under two ids, as when their folder is renamed between two runs.

It cannot be sure, since two students can hand in the same files. So staff say which it is.
"""

import json
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.attempts import Attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.people import touch, words_of
from grader.gradebook.statements import AMONG
from grader.gradebook.teams import hand_over
from grader.messages import msg
from grader.results import Author
from grader.scoring import SIMILAR_ID, Close, Release

FEW = 3
"""When no more than so many leave an input whose other students stay, any newcomer may be one."""


class Work(NamedTuple):
    """What may show that two ids are one student."""

    attempt: Attempt
    contents: frozenset[bytes]
    """The hashes of its files. Their names are left out, since those may hold the id."""
    words: frozenset[str]
    """Of the student's id and name."""


def note_renamed(book: Gradebook, present: Set[str], newcomers: Set[str]) -> None:
    """Doubt each newcomer who may be someone whom staff marked, and who has left the input.

    `present` are all who have a hand-in in it, and `newcomers` those who had none before.
    """
    with book.transaction() as db:
        ids = json.dumps(list(present))
        db.execute(f"UPDATE people SET left_input = id NOT IN {AMONG}", (ids,))
        before = set(book.query("SELECT attempt, student FROM former_ids"))
        db.execute(f"DELETE FROM former_ids WHERE student IN {AMONG}", (ids,))
        found = _renamed(book, present, newcomers)
        db.executemany("INSERT OR IGNORE INTO former_ids VALUES (?, ?)", found)
        changed = before ^ set(book.query("SELECT attempt, student FROM former_ids"))
        for attempt in filter(None, (book.attempt(number) for number, _ in changed)):
            touch(db, attempt.students)


def follow_id(book: Gradebook, old: str, new: str) -> None:
    """Move a person, if they are here under `old`, to the id that their hand-in has."""
    with book.transaction() as db:
        for (name,) in book.query("SELECT name FROM people WHERE id = ?", old):
            book.enrol([Author(new, name)])
            book.note_former_id(old, new)
            hand_over(db, old, new)
            touch(db, [new])


def merge(book: Gradebook, old: str, new: str) -> None:
    """Give `new` the attempts and decisions of `old`, whose row goes."""
    with book.transaction() as db:
        theirs, ours = book.attempts_of(old), book.attempts_of(new)
        if old == new or any(old in attempt.students for attempt in ours):
            raise UserError(msg("gradebook.still-an-author", old=old, new=new))
        has_left = book.query(
            "SELECT 1 FROM people WHERE id = ? AND (left_input OR id = ? COLLATE NOCASE)", old, new
        )
        if not has_left and not {_contents(book, a) for a in theirs} & {
            _contents(book, a) for a in ours
        }:
            raise UserError(msg("gradebook.no-former-id", old=old, new=new))
        for attempt in (*theirs, *ours):
            left = tuple(r for r in attempt.submission.reviews if r.message.id != SIMILAR_ID)
            book.describe_again(attempt, replace(attempt.submission, reviews=left))
        book.note_former_id(old, new)
        hand_over(db, old, new)
        touch(db, {new, *(student for a in (*theirs, *ours) for student in a.students)})


def _renamed(book: Gradebook, present: Set[str], newcomers: Set[str]) -> set[tuple[int, str]]:
    """The attempts of newcomers, each with an id that they may have had."""
    absent = [person.id for person in book.people() if person.id not in present]
    shared = book.class_decisions()
    marked = [
        student
        for student, decisions in book.decisions(absent).items()
        if not all(isinstance(d.action, Close | Release) or d.number in shared for d in decisions)
    ]
    if not marked or not newcomers:
        return set()
    works = {student: work for student in (*absent, *present) if (work := _work(book, student))}
    distinct = {work.attempt.id: work for work in works.values()}.values()
    holders = Counter(thing for work in distinct for thing in (*work.contents, *work.words))
    few_left = bool(present - newcomers) and len(works.keys() - present) <= FEW

    def may_be_one(old: Work, new: Work) -> bool:
        if old.contents == new.contents:
            return True
        if old.attempt.submission.origin.lms and new.attempt.submission.origin.lms:
            return False  # an LMS does not change its ids
        shared = (*(old.contents & new.contents), *(old.words & new.words))
        return few_left or any(holders[thing] == 2 for thing in shared)

    return {
        (works[new].attempt.id, old)
        for old in works.keys() & marked
        for new in works.keys() & newcomers
        if works[old].attempt != works[new].attempt and may_be_one(works[old], works[new])
    }


def _work(book: Gradebook, student: str) -> Work | None:
    """The student's latest attempt among those that came from an input."""
    for attempt in reversed(book.attempts_of(student)):
        if not attempt.uploader:
            [name] = (author.name for author in attempt.submission.authors if author.id == student)
            return Work(attempt, _contents(book, attempt), words_of(f"{student} {name}"))
    return None


def _contents(book: Gradebook, attempt: Attempt) -> frozenset[bytes]:
    rows = book.query("SELECT hash FROM files WHERE digest = ?", attempt.digest)
    return frozenset(content for (content,) in rows)
