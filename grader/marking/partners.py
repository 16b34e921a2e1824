"""Gives a student the marks that a partner got for their work before they were a team."""

from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.marking.deciding import decide, parts_in_partner_doubt
from grader.marking.typed import maximum_of
from grader.messages import label, msg, tell
from grader.results import Author
from grader.scoring import (
    PARTNER_MARKED,
    Action,
    AddPoints,
    Close,
    Comment,
    CommentAt,
    Decision,
    Grade,
    SetPoints,
)
from grader.scoring.teams import marks_before_team


class PartnerMarks(NamedTuple):
    partner: Author
    marks: list[tuple[str, Decision]]
    """Each with its part. The total's name is empty."""


def partner_marks(book: Gradebook, grade: Grade) -> list[PartnerMarks]:
    """The marks that this student's open doubts are about, for each partner who has some."""
    parts, student = parts_in_partner_doubt(grade), grade.student.id
    if not parts or not (attempt := book.attempt(grade.attempt)):
        return []
    shared, items = book.decision_numbers([student])[student], book.items()
    decisions, found = book.decisions([partner.id for partner in grade.partners]), []
    for partner in grade.partners:
        given = marks_before_team(
            decisions[partner.id], shared, attempt.digest, grade.checks, items
        )
        if marks := [(part, made) for part, made in given if part in parts]:
            found.append(PartnerMarks(partner, marks))
    return found


def copy_partner_marks(book: Gradebook, student: str, partner: str, *, by: str) -> None:
    """Give the student alone these marks and comments, and settle their doubts, in one step."""
    with book.transaction():
        grade, moment = book.grade(student), now()
        found = next((p for p in partner_marks(book, grade) if p.partner.id == partner), None)
        if found is None:
            raise UserError(msg("marking.nothing-to-copy"))
        own = [made.action for made in book.decisions([student])[student]]
        for _, made in found.marks:
            if isinstance(made.action, AddPoints) and made.action in own:
                own.remove(made.action)  # each got it before the team, and it must not count twice
                continue
            reason = made.reason or tell("marking.as-partner", name=label(found.partner))
            action = _on_present_scale(grade, made.action)
            decide(book, student, [action], by=by, reason=reason, team=False, moment=moment)
        comments = _comments_to_copy(grade, book.grade(partner))
        decide(book, student, comments, by=by, team=False, moment=moment)
        copied = {(part,) if part else () for part, _ in found.marks}
        left = (d for d in book.grade(student).doubts if d.kind == PARTNER_MARKED)
        settled = [Close(doubt.key) for doubt in left if doubt.parts in copied]
        decide(book, student, settled, by=by, team=False, moment=moment)


def _comments_to_copy(own: Grade, theirs: Grade) -> list[Action]:
    """A comment that the student already has stays."""
    known = [(each.text, each.place) for each in own.placed_comments]
    placed = ((each.text, each.place) for each in theirs.placed_comments)
    comments: list[Action] = [CommentAt(*each) for each in placed if each not in known]
    return comments + [Comment(theirs.comment)] * bool(theirs.comment and not own.comment)


def _on_present_scale(grade: Grade, action: Action) -> Action:
    """The same share, if the part or the total is worth other points by now."""
    if not isinstance(action, SetPoints | AddPoints) or not action.out_of:
        return action
    most = maximum_of(grade, action.part if isinstance(action, SetPoints) else "")
    return replace(action, points=min(most, action.points * (most / action.out_of)))
