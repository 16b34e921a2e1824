"""Every decision of staff, once. The commands, the desk and the spreadsheet all call it."""

from grader.marking.appeals import add_for_class, replace_files, withdraw_class_bonus
from grader.marking.closing import Closed, accepting, close_for_many, closings, needs_name
from grader.marking.conflict import Conflict
from grader.marking.deciding import (
    current_user,
    decide,
    require_unchanged,
    sets_apart,
    team_version,
    undo,
)
from grader.marking.earlier import earlier_marks, give_earlier_marks
from grader.marking.last_step import Step, last_step, undo_last
from grader.marking.partners import copy_partner_marks, partner_marks
from grader.marking.releasing import Releasable, releasable, release_class
from grader.marking.rubric import (
    ItemChange,
    add_item,
    change_item,
    check_mark_from,
    clearing,
    mark_version,
    require_same_mark,
    retire_item,
)
from grader.marking.typed import (
    attempt_from,
    check_of,
    choice_from,
    date_from,
    maximum_of,
    points_from,
)

__all__ = [
    "Closed",
    "Conflict",
    "ItemChange",
    "Releasable",
    "Step",
    "accepting",
    "add_for_class",
    "add_item",
    "attempt_from",
    "change_item",
    "check_mark_from",
    "check_of",
    "choice_from",
    "clearing",
    "close_for_many",
    "closings",
    "copy_partner_marks",
    "current_user",
    "date_from",
    "decide",
    "earlier_marks",
    "give_earlier_marks",
    "last_step",
    "mark_version",
    "maximum_of",
    "needs_name",
    "partner_marks",
    "points_from",
    "releasable",
    "release_class",
    "replace_files",
    "require_same_mark",
    "require_unchanged",
    "retire_item",
    "sets_apart",
    "team_version",
    "undo",
    "undo_last",
    "withdraw_class_bonus",
]
