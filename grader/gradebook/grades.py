"""Reads grades: it gathers a student's attempts, results and decisions, and has them scored."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.attempts import Attempt
from grader.gradebook.changes import with_changes
from grader.gradebook.partial import doubt_if_partial, judged_attempts
from grader.gradebook.queue import Queue
from grader.gradebook.regrades import requests_of
from grader.gradebook.statements import AMONG, batches
from grader.results import Author, Result, Review, msg
from grader.scoring import (
    NOT_ALL_GRADED,
    OTHER_TEAM,
    RENAMED,
    Comment,
    EarlierComment,
    Grade,
    Partners,
    score,
)


class Grades(Queue):
    def grade(self, student: str, attempt: int | None = None) -> Grade:
        """The grade that counts, or that of one of the student's attempts. `student` is an id."""
        for grade in _Batch(self, [student], attempt).grades():
            return grade
        raise UserError(msg("gradebook.no-such-attempt", folder=self.folder, student=student))

    def grades(self, students: Iterable[str] | None = None) -> Iterator[Grade]:
        """Everyone's by name, or those of these ids. Only a batch is in memory at a time."""
        ids = [p.id for p in self.people()] if students is None else list(dict.fromkeys(students))
        for batch in batches(ids):
            yield from _Batch(self, batch).grades()


class _Batch:
    """All that is stored about some students, read at one moment and in a few queries."""

    def __init__(self, book: Grades, students: Sequence[str], only: int | None = None) -> None:
        self.book, self.only, wanted = book, only, json.dumps(students)
        with book.snapshot():
            self.rubric, self.items = book.rubric, book.items()
            sql = f"SELECT id, name, version FROM people WHERE id IN {AMONG}"
            rows = {row[0]: row for row in book.query(sql, wanted)}
            self.people = [rows[student] for student in students if student in rows]
            self.own, self.decisions = book.attempt_ids(students), book.decisions(students)
            if only is None:
                self.counting = book._counting(self.own, self.decisions)
            else:
                self.counting = {s: [only] for s, numbers in self.own.items() if only in numbers}
            numbers = [number for own in self.counting.values() for number in own]
            self.attempts = {attempt.id: attempt for attempt in book._load(numbers)}
            keys = [a.key for a in self.attempts.values() if a.state == "graded"]
            sql = f"SELECT key, result FROM results WHERE key IN {AMONG}"
            self.results = dict(book.query(sql, json.dumps(keys)))
            others = {s for a in self.attempts.values() for s in a.students} - set(students)
            self.decisions.update(book.decisions(list(others)))
            self.made_for = book.decision_numbers(students)
            self.teams, self.judged = book.teams(students), judged_attempts(book, students)
            self.requests = requests_of(book, students)
            self.former_ids = defaultdict(set)
            for student, other in book.query(
                "SELECT authors.student, former_ids.student FROM former_ids "
                f"JOIN authors USING (attempt) WHERE authors.student IN {AMONG}",
                wanted,
            ):
                self.former_ids[student].add(other)

    def grades(self) -> Iterator[Grade]:
        for student, name, version in self.people:
            person = Author(student, name)
            if numbers := self.counting.get(student):
                # Of equals the later counts, and `max` gives the first that it meets.
                grade = max((self._of(person, self.attempts[n]) for n in numbers[::-1]), key=_rank)
            elif self.only is None:
                grade = score(self.rubric, None, person, decisions=self.decisions[student])
            else:
                continue
            comment, requests = self._earlier_comment(grade), tuple(self.requests[student])
            yield replace(grade, version=version, earlier_comment=comment, requests=requests)

    def _of(self, person: Author, attempt: Attempt) -> Grade:
        student, work = person.id, attempt.submission
        work = replace(work, reviews=(*work.reviews, *self._doubts_on_person(student, attempt)))
        theirs = [self.decisions[other] for other in attempt.students if other != student]
        grade = score(
            self.rubric,
            self._result(student, attempt),
            person,
            work,
            self.decisions[student],
            attempt.digest,
            attempt.fault,
            Partners(theirs, self.made_for[student]),
            self.items,
        )
        decisions, judged = self.decisions[student], self.judged[student]
        grade = with_changes(self.book, grade, attempt.digest, decisions, judged, self.items)
        return replace(grade, attempt=attempt.id)

    def _result(self, student: str, attempt: Attempt) -> Result | None:
        if attempt.state != "graded":
            return None
        result = msgspec.msgpack.decode(self.results[attempt.key], type=Result)
        place = self.own[student].index(attempt.id) + 1
        if earlier := [other for other in self.judged[student] if other.place < place]:
            findings = result.findings + doubt_if_partial(self.book, result, earlier)
            return replace(result, findings=findings)
        return result

    def _doubts_on_person(self, student: str, attempt: Attempt) -> Iterator[Review]:
        for other in sorted(self.former_ids[student]):
            yield Review(msg(RENAMED, other=other))
        # A download holds every attempt, but only its latest is graded in each run.
        if self.rubric.settings.policy.keep == "best" and self.only is None:
            own = [self.attempts[number] for number in self.counting[student]]
            if any(
                other.submission.origin.earlier_attempts >= len(self.own[student]) for other in own
            ):
                yield Review(msg(NOT_ALL_GRADED))
        if student in self.teams and self.teams[student] != sorted(attempt.students):
            yield Review(msg(OTHER_TEAM))

    def _earlier_comment(self, grade: Grade) -> EarlierComment | None:
        """The last comment, if none was made about the files that are shown."""
        student, attempt = grade.student.id, self.attempts.get(grade.attempt)
        comments = [made for made in self.decisions[student] if isinstance(made.action, Comment)]
        if not comments or (attempt.digest if attempt else "") in {c.digest for c in comments}:
            return None
        last, own = comments[-1], self.own[student]
        assert isinstance(last.action, Comment)
        place = own.index(last.attempt) + 1 if last.attempt in own else 0
        return EarlierComment(last.action.text, place) if last.action.text else None


def _rank(grade: Grade) -> tuple[bool, float]:
    """The best attempt is unknown while any has no result."""
    return grade.auto_score is None, grade.auto_score or 0.0
