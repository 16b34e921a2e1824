"""The things in a grade that have points: what each stands at, and who marked it."""

from collections.abc import Iterator, Sequence

from grader.results import Rubric
from grader.scoring import (
    ClearCheck,
    Close,
    Decision,
    GiveItem,
    Grade,
    MarkCheck,
    Standing,
    Subject,
    TakeItem,
)
from grader.scoring.marks import Items, part_marked

TOTAL = Subject("total")


def subjects_of(grade: Grade) -> Iterator[Subject]:
    """Each part, followed by its checks that are worth points, and then the total."""
    for part in grade.parts:
        yield Subject("part", part)
        own = (name for name, c in grade.checks.items() if c.part == part and c.max_score)
        yield from (Subject("check", name) for name in own)
    yield TOTAL


def standing_of(grade: Grade, subject: Subject) -> Standing:
    """A check or a part that the grade does not have stands at no points."""
    if subject == TOTAL:
        return Standing(grade.score, grade.max_score, grade.score)
    found = (grade.checks if subject.kind == "check" else grade.parts).get(subject.id)
    if found is None:
        return Standing(None, 0.0, grade.score)
    return Standing(found.score, found.max_score, grade.score)


class Authorship:
    """Says who marked a subject, from a student's decisions."""

    def __init__(self, rubric: Rubric, items: Items) -> None:
        self._checks = {check.id: check for check in rubric.checks}
        self._items = items

    def marker_of(self, subject: Subject, decisions: Sequence[Decision]) -> str:
        """The name of whoever last set or confirmed its points. Empty if only the checks did.

        The one who marked a check comes before the one who then confirmed its whole part.
        """
        is_check = subject.kind == "check"
        if is_check and subject.id not in self._checks:
            return ""
        part = self._checks[subject.id].part if is_check else subject.id
        marked = confirmed = ""
        for made in decisions:
            if part_marked(made.action, self._checks, self._items) != part:
                continue
            match made.action:
                case Close():
                    confirmed = made.by
                case MarkCheck(check) | ClearCheck(check) if is_check and check != subject.id:
                    pass
                case GiveItem() | TakeItem() if is_check:
                    pass
                case _:
                    marked = made.by
        return marked or confirmed
