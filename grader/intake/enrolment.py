"""Puts a class list and teams to the hand-ins."""

from pathlib import Path

from msgspec import Struct

from grader.errors import UserError
from grader.intake.entry import Entry
from grader.results import Author


class ClassList(Struct, frozen=True):
    entries: list[Entry]
    missing: list[Author]
    """On the roster or in a team, with no hand-in."""
    notes: list[str]
    """Lines to print."""


def enrol(entries: list[Entry], roster: Path | None, groups: Path | None) -> ClassList:
    if roster or groups:
        raise UserError("--roster and --groups are not supported.")
    return ClassList(entries, [], [])
