"""Gives zero to those who handed in nothing. It is a decision of staff, recorded in the lab."""

from datetime import datetime

from grader.course.column import Column
from grader.course.table import Table
from grader.errors import UserError
from grader.gradebook.statements import now
from grader.marking import decide
from grader.messages import Wording, label, msg
from grader.scoring import SetPoints, days_late


def without_hand_in(table: Table, column: Column, moment: datetime) -> list[str]:
    """The lab's ids of those who have handed in nothing, and whose own time is up."""
    lateness, opens = column.settings.lateness, column.lab.opens
    if opens and moment < opens:
        return []
    return [
        cell.student
        for student, (cell, *_) in column.cells.items()
        if cell.standing == "missing"
        and student not in column.excused
        and not (table.register.roster and student in column.strangers)
        and (cell.due is None or days_late(lateness, cell.due, moment))
    ]


def give_zeros(table: Table, column: Column, *, by: str) -> list[str]:
    """Gives the lab's ids of those who got one. A later hand-in puts it in doubt."""
    reason, moment = Wording(column.settings.language)("course.zero.reason"), now()
    table.refresh()
    if unplaced := list(map(label, column.unowned)):
        raise UserError(msg("course.zero.strangers", lab=column.lab.id, students=unplaced[:12]))
    with column.book.transaction():
        waiting = column.book.grades(without_hand_in(table, column, moment))
        students = [grade.student.id for grade in waiting if grade.state == "missing"]
        for student in students:
            decide(column.book, student, [SetPoints(0)], by=by, reason=reason, moment=moment)
    return students
