"""What an author needs to write checks and probes. See docs/authors.md."""

from grader.judge.checks import check
from grader.judge.expectations import close, expect, numbers, shown
from grader.judge.hand_in import HandIn, once, review, show
from grader.judge.probes import Answer, probe
from grader.judge.verdicts import FAILURES, fail
from grader.results import msg

__all__ = [
    "FAILURES",
    "Answer",
    "HandIn",
    "check",
    "close",
    "expect",
    "fail",
    "msg",
    "numbers",
    "once",
    "probe",
    "review",
    "show",
    "shown",
]
