"""The rubric as staff use it: their marks of single checks, and items of their own."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.results import CheckInfo, Outcome
from grader.scoring.decisions import (
    Action,
    AddPoints,
    ClearCheck,
    ClearPoints,
    Close,
    CommentAt,
    Decision,
    GiveItem,
    Item,
    MarkCheck,
    SetPoints,
    TakeItem,
)
from grader.scoring.grade import CheckScore, GivenItem, PlacedComment
from grader.scoring.points import tidy

Items = Mapping[int, Item]
"""Staff's own items as they stand, by number."""


class Marks(NamedTuple):
    """What staff's marks make of one attempt."""

    checks: dict[str, CheckScore]
    """Every check, with the points that count."""
    items: tuple[GivenItem, ...]
    current: frozenset[str]
    """The checks that were marked on these very files."""
    outdated: frozenset[str]
    """The parts in which a mark or an item was given for other files."""

    def added_to(self, part: str) -> float | None:
        """What its items add to a part. None if it has none."""
        points = [item.points for item in self.items if item.part == part]
        return sum(points) if points else None

    def cover(self, part: str, outcomes: Sequence[Outcome]) -> bool:
        """Whether staff have marked each check of a part for which there is something to read."""
        empty = {outcome.check for outcome in outcomes if outcome.nothing_handed_in}
        return all(
            name in self.current or name in empty
            for name, check in self.checks.items()
            if check.part == part and check.max_score
        )


def part_marked(
    action: Action, checks: Mapping[str, CheckInfo | CheckScore], items: Items
) -> str | None:
    """The part whose points an action sets or confirms, if any. The total's name is empty."""
    match action:
        case SetPoints(part=part) | ClearPoints(part):
            return part
        case AddPoints(for_class=False):
            return ""
        case Close(part=part) if part:
            return part
        case MarkCheck(check) | ClearCheck(check) if check in checks:
            return checks[check].part
        case GiveItem(item) | TakeItem(item) if item in items:
            return items[item].part
    return None


def standing_marks(decisions: Sequence[Decision], digest: str) -> Iterator[Decision]:
    """The last mark of each check, and the items that were given and not taken back.

    A mark that only agreed with a check is a confirmation: it says nothing of other files.
    """
    last: dict[str | int, Decision] = {}
    for made in decisions:
        if isinstance(made.action, MarkCheck | ClearCheck):
            last[made.action.check] = made
        elif isinstance(made.action, GiveItem | TakeItem):
            last[made.action.item] = made
    for made in last.values():
        if isinstance(action := made.action, GiveItem) or (
            isinstance(action, MarkCheck) and (made.digest == digest or not action.agrees)
        ):
            yield made


def marks_on(
    checks: Mapping[str, CheckScore],
    maxima: Mapping[str, float],
    items: Items,
    decisions: Sequence[Decision],
    digest: str,
    repaired: Container[str],
) -> Marks:
    """Apply staff's marks to what the checks gave. `maxima` are those of the parts.

    What a `repaired` check gives depends on the prices of slips, so a mark that only agreed with it
    goes on agreeing.
    """
    counted, given, current, outdated = dict(checks), [], set(), set()
    for made in standing_marks(decisions, digest):
        action = made.action
        if isinstance(action, MarkCheck) and (check := checks.get(action.check)):
            part, points = check.part, action.credit * check.max_score
            if action.agrees and action.check in repaired:
                points = check.score
            counted[action.check] = replace(check, score=points, auto_score=tidy(check.score))
            current |= {action.check} if made.digest == digest else set()
        elif isinstance(action, GiveItem) and (item := items.get(action.item)):
            if (part := item.part) not in maxima:
                continue
            given.append(GivenItem(item.number, part, item.text, item.points_of(maxima[part])))
        else:
            continue
        outdated |= set() if made.digest == digest else {part}
    given.sort(key=lambda item: item.number)
    return Marks(counted, tuple(given), frozenset(current), frozenset(outdated))


def placed_comments(decisions: Sequence[Decision], digest: str) -> tuple[PlacedComment, ...]:
    """Those about these very files. In others, their place may hold something else."""
    return tuple(
        PlacedComment(made.number, made.action.text, made.action.place)
        for made in decisions
        if isinstance(made.action, CommentAt) and made.digest == digest
    )
