"""Rows of the worked example's table: the student's values beside the right ones."""

from typing import Any

from assignment.lab.rig import Array

from grader.judge import Message, Step, close, shown


def row(label: Message, got: Any, expected: Array) -> Step:
    theirs = None if got is None else shown(got)
    return Step(label, shown(expected), theirs, close(got, expected))
