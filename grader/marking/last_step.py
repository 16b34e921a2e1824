"""Undoes a marker's own last step, whatever it was and however many students it concerned."""

from collections.abc import Collection

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.marking.appeals import withdraw_class_bonus
from grader.marking.deciding import undo
from grader.messages import msg
from grader.scoring import Decision


def undo_last(book: Gradebook, among: Collection[str], *, by: str) -> list[tuple[str, Decision]]:
    """Withdraw it for those of these students whom it concerned, and give them with it."""
    with book.transaction():
        if not (last := book.last_made_by(by, among)):
            raise UserError(msg("marking.nothing-of-yours"))
        if last[0][1].number in book.class_decisions():
            withdraw_class_bonus(book, by=by, number=last[0][1].number)
            return last
        for student, made in last:
            if made in book.decisions([student])[student]:  # else it went with a partner's
                undo(book, student, by=by, number=made.number, team=made.for_team)
        return last
