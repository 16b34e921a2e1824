"""Gives results their points. Pure functions, light enough for the student kit."""

from grader.scoring.deadlines import Refusal, days_late, in_zone, is_released, refuse_attempt
from grader.scoring.decisions import (
    Action,
    AddPoints,
    Choose,
    ClearPoints,
    Close,
    Comment,
    Decision,
    Extend,
    Release,
    SetPoints,
)
from grader.scoring.grade import CheckScore, Grade, Line, OpenReview, PartScore, file_stem
from grader.scoring.points import part_maxima
from grader.scoring.public import public_view, score_public
from grader.scoring.reviews import UNCONFIRMED, UNMARKED
from grader.scoring.total import score

__all__ = [
    "UNCONFIRMED",
    "UNMARKED",
    "Action",
    "AddPoints",
    "CheckScore",
    "Choose",
    "ClearPoints",
    "Close",
    "Comment",
    "Decision",
    "Extend",
    "Grade",
    "Line",
    "OpenReview",
    "PartScore",
    "Refusal",
    "Release",
    "SetPoints",
    "days_late",
    "file_stem",
    "in_zone",
    "is_released",
    "part_maxima",
    "public_view",
    "refuse_attempt",
    "score",
    "score_public",
]
