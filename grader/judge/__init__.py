"""What an author needs to write checks and probes. See docs/authors.md."""

from grader.judge.blanks import rests_on
from grader.judge.checks import check
from grader.judge.expectations import close, expect, numbers, raises, shown
from grader.judge.hand_in import HandIn, once, review, show
from grader.judge.probes import Answer, probe
from grader.judge.values import apply, msg
from grader.judge.verdicts import FAILURES, Failure, fail
from grader.results import Curve, Message, Note, Outcome, Quote, Step, Steps, Surface
from grader.sandbox import Remote, Stopped, StudentError, read

__all__ = [
    "FAILURES",
    "Answer",
    "Curve",
    "Failure",
    "HandIn",
    "Message",
    "Note",
    "Outcome",
    "Quote",
    "Remote",
    "Step",
    "Steps",
    "Stopped",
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
    "read",
    "rests_on",
    "review",
    "show",
    "shown",
]
