"""Proposes the teams that no list names, and makes those that staff accept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grader.gradebook import Attempt, Gradebook
from grader.gradebook.people import words_of
from grader.gradebook.statements import now
from grader.marking.alike import words_in
from grader.marking.deciding import decide
from grader.results import Author
from grader.scoring import Grade, JoinTeam

LARGEST_TEAM = 4
"""More people with one upload have more likely handed in what they were given."""


class ProposedTeam(NamedTuple):
    owner: Grade
    """Whose hand-in would count for all."""
    joining: tuple[Grade, ...]
    file: str = ""
    """The report that names them. Empty where they uploaded the same files."""
    passage: str = ""

    @property
    def key(self) -> str:
        """Changes with any of their grades."""
        return " ".join(f"{g.student.id}:{g.version}" for g in (self.owner, *self.joining))


def proposed_teams(book: Gradebook, grades: Iterable[Grade]) -> list[ProposedTeam]:
    """Among these students: those with identical uploads, and the absent whom a report names."""
    grades = list(grades)
    owners = {grade.attempt: grade for grade in reversed(grades) if grade.result}
    ids = [grade.student.id for grade in owners.values()]
    attempts = [attempt for attempt in book.current_attempts(ids) if attempt.id in owners]
    absent = [grade for grade in grades if grade.state == "missing"]
    return [*_identical(attempts, owners), *_named(book, attempts, owners, absent)]


def accept_teams(book: Gradebook, teams: Sequence[ProposedTeam], *, by: str) -> None:
    """Make these teams, as one step that can be undone."""
    moment = now()
    with book.transaction():
        for team in teams:
            for grade in team.joining:
                book.join_attempt(team.owner.attempt, grade.student.id)
                action = JoinTeam(team.owner.attempt)
                decide(book, grade.student.id, [action], by=by, team=False, moment=moment)


def _identical(attempts: Sequence[Attempt], owners: dict[int, Grade]) -> Iterator[ProposedTeam]:
    same: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        same[attempt.digest].append(attempt)
    for twins in same.values():
        # The team is late only if all of its uploads were.
        first, *others = sorted((owners[a.id] for a in twins), key=lambda grade: grade.late_days)
        alone = not any(grade.partners for grade in others)
        size = sum(len(attempt.students) for attempt in twins)
        if others and alone and size <= LARGEST_TEAM and first.auto_score:
            yield ProposedTeam(first, tuple(others))


def _named(
    book: Gradebook, attempts: Sequence[Attempt], owners: dict[int, Grade], absent: Sequence[Grade]
) -> Iterator[ProposedTeam]:
    by_name: dict[frozenset[str], list[Grade]] = defaultdict(list)
    for grade in absent:
        by_name[_name_of(grade.student)].append(grade)
    lengths = sorted({len(name) for name in by_name} - {0, 1})
    for attempt in attempts if lengths else ():
        for file, text in book.extracts(attempt).get("openings", {}).items():
            words = words_in(text)
            runs = (frozenset(words[at : at + n]) for at in range(len(words)) for n in lengths)
            named = (by_name.get(run, []) for run in dict.fromkeys(runs) if len(run) > 1)
            joining = tuple(namesakes[0] for namesakes in named if len(namesakes) == 1)
            if joining and len(attempt.students) + len(joining) <= LARGEST_TEAM:
                yield ProposedTeam(owners[attempt.id], joining, file, text)
                break


def _name_of(student: Author) -> frozenset[str]:
    return words_of(student.name or student.id)
