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
    UseAttempt,
)
from grader.scoring.grade import (
    UNCONFIRMED,
    UNMARKED,
    CheckScore,
    EarlierComment,
    Grade,
    Line,
    OpenReview,
    PartScore,
    file_stem,
)
from grader.scoring.points import part_maxima, rounded
from grader.scoring.public import public_view, score_public
from grader.scoring.reviews import OLDER, READ_AGAIN, RENAMED
from grader.scoring.teams import OTHER_TEAM, PARTNER_MARKED, Partners
from grader.scoring.total import score

__all__ = [
    "OLDER",
    "OTHER_TEAM",
    "PARTNER_MARKED",
    "READ_AGAIN",
    "RENAMED",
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
    "EarlierComment",
    "Extend",
    "Grade",
    "Line",
    "OpenReview",
    "PartScore",
    "Partners",
    "Refusal",
    "Release",
    "SetPoints",
    "UseAttempt",
    "days_late",
    "file_stem",
    "in_zone",
    "is_released",
    "part_maxima",
    "public_view",
    "refuse_attempt",
    "rounded",
    "score",
    "score_public",
]
