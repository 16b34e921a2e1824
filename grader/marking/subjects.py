"""The things in a grade that have points: what each stands at, and who marked it."""

from collections.abc import Iterator, Sequence

from grader.results import Rubric
from grader.scoring import (
    AddPoints,
    ClearCheck,
    ClearPoints,
    Close,
    Decision,
    GiveItem,
    Grade,
    MarkCheck,
    SetPoints,
    Standing,
    Subject,
    TakeItem,
)
from grader.scoring.marks import Items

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
        self._part_of = {check.id: check.part for check in rubric.checks}
        self._items = items

    def marker_of(self, subject: Subject, decisions: Sequence[Decision]) -> str:
        """The name of whoever last set or confirmed its points. Empty if only the checks did.

        The one who marked a check comes before the one who then confirmed its whole part.
        """
        part = self._part_of.get(subject.id) if subject.kind == "check" else subject.id
        marked = confirmed = ""
        for made in decisions:
            match made.action:
                case MarkCheck(check) | ClearCheck(check):
                    within = Subject("part", self._part_of.get(check, ""))
                    is_about = subject in (Subject("check", check), within)
                case SetPoints(part=named) | ClearPoints(named):
                    is_about = named == part
                case GiveItem(number) | TakeItem(number):
                    is_about = subject == Subject("part", self._items[number].part)
                case AddPoints(for_class=False):
                    is_about = subject == TOTAL
                case Close(part=named) if named and named == part:
                    is_about, confirmed = False, made.by
                case _:
                    is_about = False
            marked = made.by if is_about else marked
        return marked or confirmed
