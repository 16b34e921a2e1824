"""The weighted total of one student, and what holds it back. Pure functions.

A total is final only when the student is known, and their grade in every lab that counts is final
and released to them. Nothing missing ever counts as zero: staff decide that, in the lab.
"""

import zlib
from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from grader.course.column import Cell
from grader.results import Author, msg
from grader.scoring import Grade, OpenReview, PartScore, rounded
from grader.scoring.points import tidy
from grader.settings import Settings

Cause = Literal[
    "stranger", "two-rows", "two-names", "unowned", "all-excused",
    "missing", "ungraded", "review", "to-mark", "unreleased",
]  # fmt: skip


class Hold(Struct, frozen=True, gc=False):
    """One reason why a total is not final."""

    cause: Cause
    lab: str = ""


class Entry(Struct, frozen=True, gc=False):
    """One student in one lab, at one moment."""

    cell: Cell
    shown: bool
    """The student may see the grade."""
    excused: bool = False
    other_ids: tuple[str, ...] = ()
    """Further rows of the lab that have a grade, and seem to be this student's too."""
    has_unowned: bool = False
    """The lab has a hand-in that is nobody's on the roster."""

    @property
    def state(self) -> str:
        """The cell's standing, or else `excused`, or `unreleased` for one that is final."""
        if self.excused:
            return "excused"
        standing = self.cell.standing
        return "unreleased" if standing == "final" and not self.shown else standing


class Row(Struct, frozen=True, gc=False):
    student: Author
    entries: dict[str, Entry]
    """By lab, in the course's order."""
    holds: tuple[Hold, ...]
    total: float | None
    """None until every lab that counts has a score."""
    so_far: float
    """What the labs that have a score bring to the total."""

    @property
    def final(self) -> bool:
        return not self.holds


def row_of(settings: Settings, student: Author, entries: dict[str, Entry], *holds: Hold) -> Row:
    """`settings` are the course's: each part is a lab, and its points are the lab's weight.

    Each lab counts with the score that its student sees, as a share of its maximum. The weights of
    the others are spread over a lab from which they are excused.
    """
    found, earned, weights, is_whole = list(holds), 0.0, 0.0, True
    for lab, entry in entries.items():
        cell, weight = entry.cell, settings.parts[lab].points
        if entry.excused or not weight:
            continue
        weights += weight
        if cell.score is None:
            is_whole = False
        else:
            earned += weight * cell.score / cell.max_score
        if entry.other_ids:
            found.append(Hold("two-rows", lab))
        if entry.has_unowned and cell.standing == "final" and not cell.attempt:
            found.append(Hold("unowned", lab))  # staff's mark stands in for work that may be there
        if cell.standing != "final":
            found.append(Hold(cell.standing, lab))
        elif not entry.shown:
            found.append(Hold("unreleased", lab))
    if not weights:
        return Row(student, entries, (*found, Hold("all-excused")), None, 0.0)
    assert settings.scale
    so_far = rounded(tidy(settings.scale * earned / weights), settings.scale, settings.round_to)
    return Row(student, entries, tuple(found), so_far if is_whole else None, so_far)


def as_grade(settings: Settings, row: Row) -> Grade:
    """The total, as a delivery takes it. One that is held has no score that could leave."""
    assert settings.scale
    reviews = tuple(
        OpenReview(
            f"{hold.cause} {hold.lab}", msg(f"course.hold.{hold.cause}", lab=hold.lab), (), 0
        )
        for hold in row.holds
    )
    score = row.total if row.final else None
    return Grade(
        row.student,
        "graded" if row.final else "ungraded",
        score,
        score,
        settings.scale,
        _parts(row.entries) if row.final else {},
        reviews=reviews,
        released=row.final,
        version=zlib.crc32(msgspec.json.encode(score)),
    )


def _parts(entries: Mapping[str, Entry]) -> dict[str, PartScore]:
    return {
        lab: PartScore(entry.cell.score, entry.cell.score, entry.cell.max_score, "auto")
        for lab, entry in entries.items()
        if entry.shown and not entry.excused
    }
