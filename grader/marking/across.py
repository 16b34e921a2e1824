"""Marks one check for many students at once, as when a question is read across the class."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from grader.gradebook import Gradebook
from grader.gradebook.statements import batches, now
from grader.marking.deciding import decide
from grader.marking.rubric import mark_version
from grader.scoring import Action, Grade, MarkCheck


class Seen(NamedTuple):
    """What a marker saw of one student's check."""

    attempt: int
    version: str
    """Its `mark_version`."""


def mark_many(
    book: Gradebook,
    check: str,
    seen: Mapping[str, Seen],
    action_for: Callable[[Grade], Action | None],
    *,
    by: str,
) -> list[Grade]:
    """Give each of these students their action, as one step that can be undone.

    Gives those who were left alone, because their work or this mark changed meanwhile.
    """
    teams: dict[int, list[str]] = defaultdict(list)
    for student, saw in seen.items():
        teams[saw.attempt].append(student)
    moment, changed = now(), []
    # A hundred at a time, so that uploads get their turn at the gradebook.
    for batch in batches(list(teams)):
        with book.transaction():
            for attempt in batch:
                actions = {}
                for grade in list(book.grades(teams[attempt])):
                    if seen[grade.student.id] != (grade.attempt, mark_version(grade, check)):
                        changed.append(grade)
                    elif action := action_for(grade):
                        actions[grade.student.id], size = action, len(grade.partners) + 1
                as_team = len(set(actions.values())) == 1 and len(actions) == size
                for student in list(actions)[: 1 if as_team else None]:
                    decide(book, student, [actions[student]], by=by, team=as_team, moment=moment)
    return changed


def awaits_mark(grade: Grade, check: str) -> bool:
    """Whether a check's points are still only a proposal."""
    found = grade.checks.get(check)
    return found is not None and not found.by_staff and grade.parts[found.part].pending


def agreement(grade: Grade, check: str) -> MarkCheck | None:
    """The mark that confirms what a check proposes. None if a person has spoken already."""
    if not awaits_mark(grade, check):
        return None
    return MarkCheck(check, grade.checks[check].score / grade.checks[check].max_score)
