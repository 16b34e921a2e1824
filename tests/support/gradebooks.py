"""A small rubric, and gradebooks filled without judging anything."""

import msgspec
import pytest

from grader.gradebook import Gradebook
from grader.results import Author, CheckInfo, Findings, Outcome, Result, Rubric, Submission
from grader.settings import Settings, Text

CHECKS = {"adds": ("code", 1, True), "sorts": ("code", 3, False), "explains": ("essay", 1, False)}


def rubric(essay="auto", code_points=80, **settings):
    """`adds` is public and worth 20, `sorts` 60, and `explains`, in the part `essay`, 20."""
    mode = {"enabled": False} if essay == "off" else {"mode": essay}
    parts = {
        "code": {"title": {"en": "Code"}, "points": code_points},
        "essay": {"title": {"en": "Essay"}, "points": 20, **mode},
    }
    table = {"name": "sums", "title": {"en": "Sums"}, "parts": parts, **settings}
    checks = tuple(
        CheckInfo(name, part, points, Text(en=f"It {name}."), public)
        for name, (part, points, public) in CHECKS.items()
    )
    return Rubric(msgspec.convert(table, Settings), checks, {}, {})


def result(*failed, reviews=(), deductions=(), **more):
    outcomes = tuple(
        Outcome(name, "failed") if name in failed else Outcome(name, "passed", 1.0)
        for name in CHECKS
    )
    findings = Findings(reviews=tuple(reviews), deductions=tuple(deductions))
    return Result(("code", "essay"), outcomes, findings, **more)


def submission(*students, **more):
    """Each student is an id or an Author."""
    return Submission(tuple(Author(s) if isinstance(s, str) else s for s in students), **more)


def hand_in(book, *students, outcome=None, content=None, **more):
    """Add and judge a hand-in, whose content is by default particular to its authors."""
    attempt = book.add(submission(*students, **more), {"a.py": content or repr(students).encode()})
    book.finish(attempt, f"key-{attempt.digest}", outcome or result())
    return attempt


@pytest.fixture
def book(tmp_path):
    with Gradebook.for_grading(tmp_path / "out", rubric()) as opened:
        yield opened


def change_rubric(book, **settings):
    """As another run of `grade` would, with other settings."""
    book.put_blob("rubric", msgspec.json.encode(rubric(**settings)), personal=False)


def scores(book):
    return {grade.student.id: grade.score for grade in book.grades()}
