"""Every decision of staff, once. The commands, the desk and the spreadsheet all call it."""

from grader.marking.closing import Closed, close_for_many, closings, needs_name
from grader.marking.deciding import current_user, decide, require_unchanged, team_version, undo
from grader.marking.refusal import Conflict, NotPossible
from grader.marking.releasing import Releasable, releasable, release_class
from grader.marking.typed import attempt_from, choice_from, date_from, maximum_of, points_from

__all__ = [
    "Closed",
    "Conflict",
    "NotPossible",
    "Releasable",
    "attempt_from",
    "choice_from",
    "close_for_many",
    "closings",
    "current_user",
    "date_from",
    "decide",
    "maximum_of",
    "needs_name",
    "points_from",
    "releasable",
    "release_class",
    "require_unchanged",
    "team_version",
    "undo",
]
