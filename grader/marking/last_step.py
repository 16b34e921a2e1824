"""Undoes a marker's own last step, whatever it was and however many students it concerned."""

from collections.abc import Collection

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.marking.appeals import withdraw_class_bonus
from grader.marking.deciding import undo
from grader.marking.rubric import ItemChange, last_item_change, undo_item_change
from grader.messages import msg
from grader.scoring import Decision

Step = list[tuple[str, Decision]] | ItemChange
"""Decisions that were made at one moment, each with its student, or the change of an item."""


def last_step(book: Gradebook, among: Collection[str], by: str) -> Step:
    """A marker's last step that stands, for these students. Empty if there is none."""
    decisions, change = book.last_made_by(by, among), last_item_change(book, by)
    if change and change.after.at and all(m.at and m.at < change.after.at for _, m in decisions):
        return change
    return decisions


def undo_last(book: Gradebook, among: Collection[str], *, by: str) -> Step:
    """Withdraw it for those of these students whom it concerned, and give it."""
    with book.transaction():
        if not (last := last_step(book, among, by)):
            raise UserError(msg("marking.nothing-of-yours"))
        if isinstance(last, ItemChange):
            undo_item_change(book, last, by=by)
            return last
        if last[0][1].number in book.class_decisions():
            withdraw_class_bonus(book, by=by, number=last[0][1].number)
            return last
        for student, made in last:
            if made in book.decisions([student])[student]:  # else it went with a partner's
                undo(book, student, by=by, number=made.number, team=made.for_team)
        return last
