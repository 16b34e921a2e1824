"""Loads a program in the sandbox once, before the checks, and says what needs a look."""

from typing import Any

from grader.loading.program import Program
from grader.results import Findings, Review, msg


def settle(program: Program, session: Any) -> Findings:
    from grader.sandbox import Stopped, StudentError

    reviews = []
    for name in program.payload["graded"]:
        try:
            session.student[name]
        except (StudentError, Stopped):
            reviews.append(Review(msg("loading.unloadable", name=name)))
    return Findings(reviews=tuple(reviews))
