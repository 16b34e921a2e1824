"""Which reviews of a grade are still open, and how many points hang on each."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence, Set

import msgspec

from grader.results import Review, msg
from grader.scoring.decisions import (
    AddPoints,
    AskAgain,
    Choose,
    ClearPoints,
    Close,
    Decision,
    Replace,
    SetPoints,
)
from grader.scoring.grade import UNCONFIRMED, UNMARKED, OpenReview, PartScore
from grader.scoring.points import tidy
from grader.scoring.wording import in_plain_words

BETTER_COPY = "loading.better-copy"
OLDER = "scoring.older"
PART_OUTDATED = "scoring.part-outdated"
TOTAL_OUTDATED = "scoring.total-outdated"
OLD_DOWNLOAD = "scoring.old-download"
OLD_ROSTER = "scoring.old-roster"
NOT_ALL_GRADED = "scoring.not-all-graded"
SIMILAR_ID = "scoring.similar-id"
READ_AGAIN = "scoring.read-again"
RENAMED = "scoring.renamed"
REPLACEMENT_OUTDATED = "scoring.replacement-outdated"
TIME_UNKNOWN = "scoring.time-unknown"
MARKED_LATE = "scoring.marked-late"
NOT_MARKED_LATE = "scoring.not-marked-late"
STORED_AS = {MARKED_LATE: TIME_UNKNOWN, NOT_MARKED_LATE: TIME_UNKNOWN}
"""Kinds of doubt that are cases of a wider kind, and are closed under its name."""


def marks_of(decisions: Sequence[Decision]) -> dict[str, Decision]:
    """The last points that staff set for each part, and for the total under the empty name."""
    last = {d.action.part: d for d in decisions if isinstance(d.action, SetPoints | ClearPoints)}
    return {part: d for part, d in last.items() if isinstance(d.action, SetPoints)}


def closed_keys(decisions: Sequence[Decision], digest: str) -> set[str]:
    return {d.action.key for d in decisions if isinstance(d.action, Close) and d.digest == digest}


def review_key(review: Review) -> str:
    """The name under which a review is closed. Gradebooks store it, so its recipe is fixed."""
    kind = STORED_AS.get(review.message.id, review.message.id)
    message = {"id": kind, "args": review.message.args}
    fields = {"message": {k: v for k, v in message.items() if v}, "parts": review.parts}
    content = msgspec.json.encode({k: v for k, v in fields.items() if v}, order="sorted")
    return f"{kind}:{hashlib.sha256(content).hexdigest()[:8]}"


def part_review(name: str, part: PartScore) -> Review:
    if part.score is None:
        return Review(msg(UNMARKED, part=name), (name,))
    # The share is in the key, so that another suggestion needs another confirmation.
    percent = round(100 * (part.auto_score or 0) / part.max_score, 2)
    return Review(msg(UNCONFIRMED, part=name, percent=percent), (name,))


def open_reviews(
    parts: Mapping[str, PartScore],
    on_points: Sequence[Review],
    on_person: Sequence[Review],
    decisions: Sequence[Decision],
    digest: str,
    marked_earlier: Set[str] = frozenset(),
) -> tuple[OpenReview, ...]:
    """A doubt on points also goes when staff set those points. One on a person must be closed.

    `marked_earlier` are the parts whose checks or items were marked on other files.
    """
    marks = marks_of(decisions)
    marked = {name for name, decision in marks.items() if decision.digest == digest}
    doubts = [*on_person, *_outdated(parts, decisions, digest)]
    if "" not in marked:
        doubts += [
            Review(msg(PART_OUTDATED, part=p), (p,)) for p in sorted(marked_earlier - marked)
        ]
        doubts += [r for r in on_points if (set(r.parts or parts) & set(parts)) - marked]
    doubts += [part_review(name, part) for name, part in parts.items() if part.pending]

    closed = closed_keys(decisions, digest)
    asked = {d.action for d in decisions if isinstance(d.action, AskAgain) and d.digest == digest}
    found = {}
    for doubt in doubts:
        key = review_key(doubt)
        if key not in closed or doubt.message.id == UNMARKED:
            worth = sum(parts[name].max_score for name in doubt.parts or parts if name in parts)
            message = in_plain_words(doubt.message)
            found[key] = OpenReview(key, message, doubt.parts, tidy(worth), AskAgain(key) in asked)
    return tuple(sorted(found.values(), key=lambda review: -review.at_stake))


def _outdated(
    parts: Mapping[str, PartScore], decisions: Sequence[Decision], digest: str
) -> Iterator[Review]:
    """Someone must look at what was decided about another hand-in.

    Points and choices still hold meanwhile. Staff's files do not.
    """
    added = [d for d in decisions if isinstance(d.action, AddPoints) and not d.action.for_class]
    marks = marks_of(decisions)
    for name, decision in marks.items():
        if name in parts and decision.digest != digest:
            yield Review(msg(PART_OUTDATED, part=name), (name,))
    if any(d.digest != digest for d in ([marks[""]] if "" in marks else added)):
        yield Review(msg(TOTAL_OUTDATED))
    chosen = [d for d in decisions if isinstance(d.action, Choose)]
    if chosen and chosen[-1].digest != digest:
        yield Review(msg("scoring.choice-outdated"))
    replaced = {d.digest for d in decisions if isinstance(d.action, Replace)}
    if replaced and digest not in replaced:
        yield Review(msg(REPLACEMENT_OUTDATED))
