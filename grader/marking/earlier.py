"""Gives a new attempt the marks of an earlier one, for written work that has not changed."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.marking.closing import closings
from grader.marking.deciding import decide
from grader.messages import label, msg, tell
from grader.scoring import (
    PART_OUTDATED,
    UNCONFIRMED,
    Action,
    CommentAt,
    GiveItem,
    Grade,
    MarkCheck,
    SetPoints,
)


class EarlierMarks(NamedTuple):
    parts: list[str]
    actions: list[Action]
    """They give the parts their earlier points, and the unchanged files their comments."""
    finished: list[str]
    """The parts that no longer waited for a marker then."""


def earlier_marks(book: Gradebook, grade: Grade) -> EarlierMarks:
    """What `give_earlier_marks` would give this student."""
    found = EarlierMarks([], [], [])
    known = [CommentAt(each.text, each.place) for each in grade.placed_comments]
    for changes in (each for each in grade.since_marked if each.untouched):
        earlier = book.grade(grade.student.id, changes.attempt)
        # A mark that was still in doubt there was given for yet other files.
        doubted = {doubt.parts[0] for doubt in earlier.doubts if doubt.kind == PART_OUTDATED}
        parts = [part for part in changes.untouched if earlier.result and part not in doubted]
        for part in parts:
            marks, is_finished = list(_marks(earlier, grade, part)), part not in earlier.to_mark
            if marks or is_finished:
                found.parts.append(part)
                found.actions.extend(marks)
                found.finished.extend([part] * is_finished)
        placed = (
            CommentAt(each.text, replace(each.place, file=changes.same[each.place.file]))
            for each in earlier.placed_comments
            if parts and each.place.file in changes.same
        )
        found.actions.extend(comment for comment in placed if comment not in known)
    return found


def give_earlier_marks(book: Gradebook, student: str, *, by: str, team: bool = True) -> list[str]:
    """Record them as new decisions, in one step. Gives the parts.

    Partners get them too, if all have the same earlier marks.
    """
    with book.transaction():
        grade, moment = book.grade(student), now()
        found, reason = earlier_marks(book, grade), tell("marking.as-before")
        if not found.parts:
            raise UserError(msg("marking.no-earlier-marks", student=label(grade.student)))
        partners = list(book.grades(partner.id for partner in grade.partners))
        team = team and all(earlier_marks(book, partner) == found for partner in partners)
        decide(book, student, found.actions, by=by, reason=reason, team=team, moment=moment)
        marked = book.grade(student)
        confirming = [c for part in found.finished for c in closings(marked, UNCONFIRMED, part)]
        decide(book, student, confirming, by=by, reason=reason, team=team, moment=moment)
        return found.parts


def _marks(earlier: Grade, grade: Grade, part: str) -> Iterator[Action]:
    """Points that were only confirmed become marks, where the checks now propose others."""
    if part in earlier.marks:
        yield SetPoints(earlier.marks[part], part)
        return
    for name, check in earlier.checks.items():
        if check.part == part and check.max_score:
            has_moved = part not in earlier.to_mark and check.score != grade.checks[name].score
            if check.by_staff or has_moved:
                yield MarkCheck(name, check.score / check.max_score)
    yield from (GiveItem(item.number) for item in earlier.items if item.part == part)
