"""What has gone to an LMS. A grade that has gone changes only when staff accept the difference."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

import msgspec

from grader.gradebook.book import Gradebook
from grader.gradebook.statements import AMONG, batches, now
from grader.results import Record
from grader.scoring import Grade
from grader.scoring.points import rounded

Status = Literal["held", "new", "same", "changed", "accepted"]


class Delivery(Record, frozen=True):
    """A grade as it was when it was sent, or when staff accepted it."""

    score: float
    max_score: float
    parts: dict[str, float | None]
    comment: str
    attempt: int
    at: datetime
    by: str = ""
    is_rounded: bool = False
    """False in format 3, which kept the score as it was before `round_to`."""

    def agrees_with(self, grade: Grade, step: float = 0) -> bool:
        """Whether the grade is still this one. `step` is the assignment's `round_to`.

        A change of scale alone is no change: an LMS gets the share of its own maximum.
        """
        score, tolerance = self.score, 1e-6
        if self.max_score != grade.max_score:
            tolerance += step / 2  # each was rounded on its own scale
        elif step and not self.is_rounded:
            score = rounded(score, self.max_score, step)
        ours, theirs = score * grade.max_score, (grade.score or 0) * self.max_score
        earlier = grade.earlier_comment.text if grade.earlier_comment else ""
        has_comment = self.comment in (grade.comment, grade.comment or earlier)
        return has_comment and abs(ours - theirs) <= tolerance * (self.max_score + grade.max_score)


class Outgoing(Record, frozen=True):
    grade: Grade
    status: Status
    """`held`: no score, or in review. `changed`: differs from `sent`, and is not `accepted`."""
    sent: Delivery | None

    @property
    def may_go(self) -> bool:
        return self.status in ("new", "same", "accepted")


def outgoing(
    book: Gradebook,
    destination: str,
    students: Iterable[str] | None = None,
    *,
    follow_attempts: bool = False,
) -> Iterator[Outgoing]:
    """Each grade beside what `destination` has.

    With `follow_attempts`, the grade of another attempt is `new` and needs no acceptance.
    """
    ids = [person.id for person in book.people()] if students is None else list(students)
    step = book.rubric.settings.round_to
    for batch in batches(ids):
        sent, accepted = {}, {}
        for student, was_sent, stored in book.query(
            f"SELECT student, sent, delivery FROM deliveries WHERE student IN {AMONG} "
            "AND destination = ? ORDER BY id",
            json.dumps(batch),
            destination,
        ):
            delivery = msgspec.json.decode(stored, type=Delivery)
            if was_sent:
                sent[student] = delivery
            accepted[student] = None if was_sent else delivery
        for grade in book.grades(batch):
            last, agreed = sent.get(grade.student.id), accepted.get(grade.student.id)
            status: Status
            if not grade.final:
                status = "held"
            elif last is None or (follow_attempts and last.attempt != grade.attempt):
                status = "new"
            elif last.agrees_with(grade, step):
                status = "same"
            else:
                status = "accepted" if agreed and agreed.agrees_with(grade, step) else "changed"
            yield Outgoing(grade, status, last)


def record_sent(book: Gradebook, destination: str, grades: Iterable[Grade], by: str = "") -> None:
    """Freeze these grades as `destination` now has them."""
    _record(book, destination, grades, by, sent=True)


def accept_changes(
    book: Gradebook, destination: str, students: Iterable[str] | None = None, *, by: str
) -> list[str]:
    """Let the grades that have changed go out as they are now. Gives their students."""
    with book.transaction():
        changed = (o.grade for o in outgoing(book, destination, students) if o.status == "changed")
        return _record(book, destination, changed, by, sent=False)


def destinations(book: Gradebook) -> list[str]:
    return [name for (name,) in book.query("SELECT DISTINCT destination FROM deliveries")]


def last_sent(book: Gradebook) -> Iterator[tuple[str, str, Delivery]]:
    """Each destination and student, and what it has for them. No grade is read for this."""
    for destination, student, stored, _ in book.query(
        "SELECT destination, student, delivery, max(id) FROM deliveries WHERE sent "
        "GROUP BY student, destination"
    ):
        yield destination, student, msgspec.json.decode(stored, type=Delivery)


def acceptances(book: Gradebook) -> dict[str, int]:
    """By student, a number that changes whenever staff accept a change of theirs."""
    sql = "SELECT student, max(id) FROM deliveries WHERE NOT sent GROUP BY student"
    return dict(book.query(sql))


def _record(
    book: Gradebook, destination: str, grades: Iterable[Grade], by: str, *, sent: bool
) -> list[str]:
    students = []
    with book.transaction() as db:
        for grade in grades:
            if grade.score is None:
                raise ValueError(f"{grade.student.id} has no score to deliver")
            parts = {name: part.score for name, part in grade.parts.items()}
            frozen = Delivery(
                grade.score, grade.max_score, parts, grade.comment, grade.attempt, now(), by, True
            )
            # Selected from `people`, so that someone forgotten meanwhile stays so.
            db.execute(
                "INSERT INTO deliveries SELECT NULL, id, ?, ?, ? FROM people WHERE id = ?",
                (destination, sent, msgspec.json.encode(frozen), grade.student.id),
            )
            students.append(grade.student.id)
    return students
