"""Keeps a marker from overturning a ruling: a decision for which an instructor gave a reason."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from grader.errors import UserError
from grader.gradebook import Gradebook, action_text
from grader.marking.deciding import OF_THE_TEAM
from grader.messages import msg
from grader.scoring import (
    Action,
    AddPoints,
    ClearCheck,
    ClearPoints,
    Decision,
    Grade,
    MarkCheck,
    SetPoints,
)
from grader.scoring.marks import part_marked


@contextmanager
def keeping_rulings(book: Gradebook, grade: Grade, markers: Collection[str]) -> Iterator[None]:
    """Refuse what the block decides for this team, if it undoes or replaces a ruling.

    `markers` are the names of all who are no instructors. Call it in a transaction, which the
    refusal then takes back.
    """
    team = [grade.student.id, *(partner.id for partner in grade.partners)]
    before = book.decisions(team)
    yield
    after = book.decisions(team)
    for student in team:
        for ruling in _overturned(before[student], after[student], grade):
            if ruling.reason and ruling.by not in markers:
                what = action_text(book, ruling.action, book.rubric.settings.language)
                raise UserError(msg("marking.ruling", by=ruling.by, what=what))


def _overturned(
    before: Sequence[Decision], after: Sequence[Decision], grade: Grade
) -> Iterator[Decision]:
    """The decisions that were undone, or that held until a new one took their place."""
    new = [made for made in after if made not in before]
    for place, made in enumerate(before):
        # New work is marked afresh, but what was ruled on the whole grade stays.
        is_on_a_part = part_marked(made.action, grade.checks, {})
        holds = not (is_on_a_part and made.attempt != grade.attempt) and not any(
            _replaces(later.action, made.action, grade) for later in before[place + 1 :]
        )
        is_replaced = holds and any(_replaces(each.action, made.action, grade) for each in new)
        if is_replaced or made not in after:
            yield made


def _replaces(new: Action, old: Action, grade: Grade) -> bool:
    """Whether `old` has no effect once `new` is decided."""
    match new, old:
        case SetPoints(part=""), SetPoints() | MarkCheck() | AddPoints(for_class=False):
            return True
        case SetPoints(part=part) | ClearPoints(part), SetPoints():
            return old.part == part
        case SetPoints(part=part), MarkCheck(check):
            return check in grade.checks and grade.checks[check].part == part
        case MarkCheck(check) | ClearCheck(check), MarkCheck():
            return old.check == check
    return isinstance(new, OF_THE_TEAM) and type(new) is type(old)
