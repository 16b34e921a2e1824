"""Marks with the rubric: gives single checks their points, and keeps staff's own items."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.statements import now
from grader.marking.conflict import Conflict
from grader.marking.deciding import MAX_TEXT, checked_maximum
from grader.marking.typed import check_of, points_from
from grader.messages import msg
from grader.scoring import (
    Action,
    AddPoints,
    ClearCheck,
    ClearPoints,
    Grade,
    Item,
    MarkCheck,
    SetPoints,
    TakeItem,
    part_maxima,
)
from grader.support.text import unix_lines

MAX_ITEMS = 200


def check_mark_from(grade: Grade, check: str, text: str) -> MarkCheck:
    """The mark that gives a check the points that staff typed."""
    most = check_of(grade, check).max_score
    points = points_from(text, most)
    return MarkCheck(check, points / checked_maximum(SetPoints(points), most) if points else 0.0)


def require_same_mark(grade: Grade, check: str, attempt: int, seen: str) -> None:
    """Refuse a mark if its check changed since the marker saw its `mark_version`.

    The rest of the grade may have changed, so two markers can share the questions of one student.
    """
    if grade.attempt != attempt or seen != mark_version(grade, check):
        raise Conflict(msg("marking.conflict"))


def mark_version(grade: Grade, check: str) -> str:
    """A text that changes with the points of a check, and when staff first mark it."""
    found = grade.checks.get(check)
    return f"{found.score:g}{'!' * found.by_staff}" if found else ""


def clearing(grade: Grade, parts: Iterable[str]) -> Iterator[Action]:
    """What gives these parts back to the checks: their points, marks and items all go."""
    for part in parts:
        if part in grade.marks:
            yield ClearPoints(part)
        yield from (ClearCheck(n) for n, c in grade.checks.items() if c.part == part and c.by_staff)
        yield from (TakeItem(item.number) for item in grade.items if item.part == part)


def add_item(book: Gradebook, part: str, points: str, text: str, *, by: str) -> Item:
    """Add an item to a part's rubric. If it has the very same already, that one is given."""
    with book.transaction():
        known = book.items()
        item = _checked(book, Item(max(known, default=0) + 1, part), points, text, by)
        for other in known.values():
            if not other.retired and _content(other) == _content(item):
                return other
        if sum(not other.retired for other in known.values()) >= MAX_ITEMS:
            raise UserError(msg("marking.too-many-items", most=MAX_ITEMS))
        book.store_item(item)
        return item


def change_item(
    book: Gradebook, number: int, revision: int, points: str, text: str, *, by: str
) -> None:
    """Give an item other points or words, for everyone who has it. `revision` is the one seen."""
    with book.transaction():
        old = _current(book, number, revision)
        new = _checked(book, _revised(old, by), points, text, by)
        if _content(new) != _content(old):
            book.store_item(new)


def retire_item(book: Gradebook, number: int, revision: int, *, by: str, retired: bool) -> None:
    """Stop offering an item, or offer it again. Those who have it keep it."""
    with book.transaction():
        old = _current(book, number, revision)
        book.store_item(replace(_revised(old, by), retired=retired))


class ItemChange(NamedTuple):
    before: Item
    after: Item


def last_item_change(book: Gradebook, by: str) -> ItemChange | None:
    """A marker's latest change of an item that nobody has undone or changed again."""
    standing: dict[int, list[Item]] = defaultdict(list)
    for item in book.item_revisions():
        if item.undoes:
            standing[item.number].pop()
        else:
            standing[item.number].append(item)
    changes = (ItemChange(*own[-2:]) for own in standing.values() if len(own) > 1)
    theirs = (change for change in changes if change.after.by == by)
    return max(theirs, key=lambda change: change.after.at or now(), default=None)


def undo_item_change(book: Gradebook, change: ItemChange, *, by: str) -> None:
    """Give an item back the points, the words and the standing that it had."""
    with book.transaction():
        latest = book.items()[change.before.number]
        book.store_item(replace(_revised(change.before, by, latest), undoes=True))


def _revised(item: Item, by: str, latest: Item | None = None) -> Item:
    return replace(item, revision=(latest or item).revision + 1, undoes=False, by=by, at=now())


def _current(book: Gradebook, number: int, revision: int) -> Item:
    if (item := book.items().get(number)) is None:
        raise UserError(msg("marking.no-such-item"))
    if item.revision != revision:
        raise Conflict(msg("marking.item-changed", name=item.by))
    return item


def _content(item: Item) -> tuple[str, str, float]:
    return item.part, item.text, item.points_of(1.0)


def _checked(book: Gradebook, item: Item, points: str, text: str, by: str) -> Item:
    maxima, text = part_maxima(book.rubric.settings), unix_lines(text).strip()
    if item.part not in maxima:
        raise UserError(msg("marking.no-such-part", part=item.part[:60], parts=list(maxima)))
    if not text:
        raise UserError(msg("marking.no-words"))
    if len(text) > MAX_TEXT:
        raise UserError(msg("marking.too-long", most=f"{MAX_TEXT:,}"))
    added = AddPoints(points_from(points or "0", maxima[item.part]))
    out_of = abs(checked_maximum(added, maxima[item.part]))
    return replace(item, points=added.points, out_of=out_of, text=text, by=by, at=now())
