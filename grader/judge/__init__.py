"""What an author needs to write checks and probes. See docs/authors.md."""

from grader.judge.checks import check
from grader.judge.expectations import close, expect, numbers, raises, shown
from grader.judge.hand_in import HandIn, once, review, show
from grader.judge.probes import Answer, probe
from grader.judge.values import apply, msg
from grader.judge.verdicts import FAILURES, fail
from grader.results import Curve, Note, Quote, Step, Steps, Surface
from grader.sandbox import StudentError

__all__ = [
    "FAILURES",
    "Answer",
    "Curve",
    "HandIn",
    "Note",
    "Quote",
    "Step",
    "Steps",
    "StudentError",
    "Surface",
    "apply",
    "check",
    "close",
    "expect",
    "fail",
    "msg",
    "numbers",
    "once",
    "probe",
    "raises",
    "review",
    "show",
    "shown",
]
