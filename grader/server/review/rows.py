"""What the desk adds to each check and item of a student's rubric: its key, and its passage."""

import string
from typing import NamedTuple

from grader.feedback.student import Feedback
from grader.marking import mark_version
from grader.results import Outcome, Picture, Quote, Rubric
from grader.scoring import FilePlace, Item
from grader.scoring.marks import Items

ROW_KEYS = string.ascii_lowercase + ",;="
"""They choose a row. None needs Shift, on an English keyboard or on a French one."""
ITEM_KEYS = "123456789"


class CheckRow(NamedTuple):
    key: str
    version: str
    place: FilePlace | None
    """Where its evidence stands in the student's files."""


class Rows(NamedTuple):
    checks: dict[str, CheckRow]
    """By id."""
    items: list[tuple[Item, str]]
    """Those that are on offer or that the student has, each with its key."""


def written_checks(rubric: Rubric) -> list[str]:
    """The ids of the checks that only propose their points, part by part."""
    parts = [n for n, p in rubric.settings.parts.items() if p.enabled and p.mode == "suggested"]
    return [c.id for part in parts for c in rubric.checks if c.part == part and c.points]


def row_keys(rubric: Rubric) -> dict[str, str]:
    """By check, and the same for every student. The checks that a person marks have the first."""
    ordered = dict.fromkeys([*written_checks(rubric), *(c.id for c in rubric.checks if c.points)])
    return dict(zip(ordered, ROW_KEYS, strict=False))


def item_keys(items: Items) -> dict[int, str]:
    """By number. The first nine items keep their keys, and lend them once no longer offered."""
    listed, keys = list(items.values()), {}
    later = (item for item in listed[len(ITEM_KEYS) :] if not item.retired)
    for item, key in zip(listed, ITEM_KEYS, strict=False):
        if holder := next(later, None) if item.retired else item:
            keys[holder.number] = key
    return keys


def rubric_rows(feedback: Feedback, items: Items) -> Rows:
    grade, keys, own_keys = feedback.grade, row_keys(feedback.rubric), item_keys(items)
    given = {item.number for item in grade.items}
    return Rows(
        {
            name: CheckRow(keys.get(name, ""), mark_version(grade, name), _place_of(check.outcome))
            for name, check in feedback.checks.items()
        },
        [
            (item, own_keys.get(n, ""))
            for n, item in items.items()
            if n in given or not item.retired
        ],
    )


def _place_of(outcome: Outcome) -> FilePlace | None:
    """A picture before the words about it, and either before the line of an error."""
    for shown in outcome.exhibits:
        if isinstance(shown, Picture):
            x, y = shown.box[:2] if shown.box else (None, None)
            return FilePlace(shown.file, cell=shown.cell, page=shown.page, x=x, y=y)
    for shown in outcome.exhibits:
        if isinstance(shown, Quote) and shown.file:
            return FilePlace(
                shown.file, 0, shown.cell, shown.page, shown.paragraph, excerpt=shown.text
            )
    if (error := outcome.raised) and error.file:
        return FilePlace(error.file, error.line, excerpt=error.source.strip())
    return None
