"""Changes the reference in many small ways, and finds the changes that no check notices."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from grader.assignment import Assignment
from grader.assignment.cells import Place, cells_of, label_of, with_cells
from grader.assignment.starter import regions
from grader.authoring.changes import Change, changes
from grader.authoring.subjects import Progress, Subject, judge_all, shares
from grader.messages import tell
from grader.pipeline.catalogue import reference_code
from grader.pipeline.workers import Workers
from grader.results import Rubric

BATCH = 16
"""Changes that are judged between two looks at the clock."""


@dataclass(frozen=True)
class Mutant:
    place: Place
    change: Change
    given: bool
    """It is outside the marked regions, in code that students get ready-made."""

    def __str__(self) -> str:
        change = self.change
        new = tell("validate.dropped") if change.new == "pass" else f"-> {change.new}"
        given = ("  " + tell("validate.given")) * self.given
        return tell(
            "validate.change",
            file=label_of(self.place),
            line=change.line,
            change=f"{change.old} {new}{given}",
        )


@dataclass(frozen=True)
class Mutation:
    possible: int
    tried: int
    survivors: list[Mutant]
    faults: list[str]
    """Checks that broke on a change, as they would on a student who made it."""

    def lines(self) -> Iterator[str]:
        yield from map(str, self.survivors)
        rest = tell("validate.untried", n=self.possible - self.tried) * (self.tried < self.possible)
        yield tell("validate.unnoticed", n=len(self.survivors), tried=self.tried) + rest


def mutate(
    assignment: Assignment,
    rubric: Rubric,
    parts: frozenset[str],
    workers: Workers,
    progress: Progress,
    *,
    most: int,
    seconds: float,
) -> Mutation:
    """Try `most` changes, or as many as `seconds` allow. The marked regions come first."""
    code, end = reference_code(assignment), time.monotonic() + seconds
    edits = list(_edits(assignment))
    random.Random(0).shuffle(edits)
    chosen = sorted(edits, key=lambda edit: edit.given)[:most]
    costly = parts & assignment.settings.requirements.keys()
    tried, survivors, faults = 0, [], []
    with progress(len(chosen)) as advance:
        for start in takewhile(lambda _: time.monotonic() < end, range(0, len(chosen), BATCH)):
            alive = batch = chosen[start : start + BATCH]
            for stage in filter(None, (parts - costly, costly)):
                subjects = [
                    Subject(str(edit), with_cells(code, {edit.place: edit.change.text}), stage)
                    for edit in alive
                ]
                judge_all(workers, subjects, 1, lambda: None)
                faults += [f"{s.name}: {fault}" for s in subjects for fault in s.faults]
                alive = [
                    edit
                    for edit, subject in zip(alive, subjects, strict=True)
                    if subject.results and {*shares(rubric, subject.results[0]).values()} <= {1}
                ]
            survivors += alive
            tried += len(batch)
            for _ in batch:
                advance()
    survivors.sort(key=lambda edit: (edit.place, edit.change))
    return Mutation(len(edits), tried, survivors, faults)


def _edits(assignment: Assignment) -> Iterator[Mutant]:
    cells = cells_of(reference_code(assignment))
    marked = {place: regions(text, label_of(place)) for place, text in cells.items()}
    for place, text in cells.items():
        for change in changes(text, label_of(place), assignment.settings.code.names):
            inside = any(change.line in region for region in marked[place])
            yield Mutant(place, change, any(marked.values()) and not inside)
