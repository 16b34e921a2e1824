"""Says which files have changed since staff marked another of a student's attempts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

import msgspec
from msgspec.structs import replace

from grader.gradebook.attempts import Attempts
from grader.gradebook.partial import JudgedAttempt
from grader.gradebook.same_files import same_files
from grader.results import Message, Picture, Quote, Result, msg
from grader.scoring import PART_OUTDATED, TOTAL_OUTDATED, Changes, Decision, Grade, OpenReview
from grader.scoring.marks import Items, part_marked

MAX_NAMED = 8


def with_changes(
    book: Attempts,
    grade: Grade,
    digest: str,
    decisions: Sequence[Decision],
    judged: Sequence[JudgedAttempt],
    items: Items,
) -> Grade:
    """The grade, with `since_marked` and the `changes` of its doubts. `digest` is its attempt's."""
    now, waiting = grade.result, {_subject_of(review) for review in grade.reviews}
    if not (now and now.digests and waiting) or all(made.digest == digest for made in decisions):
        return grade
    marked_on, marked_here = {}, set()
    for made in decisions:
        if (part := part_marked(made.action, grade.checks, items)) is not None and part in waiting:
            if made.digest == digest:
                marked_here.add(part)
            else:
                marked_on[part] = made.attempt
    found, summaries = [], dict[str | None, Message]()
    for other in judged:
        parts = [part for part in ("", *grade.parts) if marked_on.get(part) == other.attempt]
        if parts and (before := _stored(book, other)) and before.digests:
            same = same_files(before.digests, now.digests)
            differing = {*now.digests, *before.digests} - {*same, *same.values()}
            untouched = tuple(
                part
                for part in parts
                if part and grade.parts[part].mode != "auto" and part not in marked_here
                if _is_only_code(differing, _cited(grade, part, (before, now)))
            )
            summary = _summary(other.place, before.digests, now.digests, same)
            found.append(Changes(other.attempt, summary, same, untouched))
            summaries |= dict.fromkeys(parts, summary)
    reviews = tuple(
        replace(review, changes=summaries.get(_subject_of(review))) if review.is_doubt else review
        for review in grade.reviews
    )
    return replace(grade, reviews=reviews, since_marked=tuple(found))


def _stored(book: Attempts, attempt: JudgedAttempt) -> Result | None:
    rows = book.query("SELECT result FROM results WHERE key = ?", attempt.key)
    return msgspec.msgpack.decode(rows[0][0], type=Result) if rows else None


def _subject_of(review: OpenReview) -> str | None:
    """The part whose marks a review waits for. The total's name is empty."""
    if review.kind == PART_OUTDATED or not review.is_doubt:
        return review.parts[0]
    return "" if review.kind == TOTAL_OUTDATED else None


def _cited(grade: Grade, part: str, results: Sequence[Result]) -> set[str]:
    """The files in which a part's checks found a passage or a figure."""
    checks = {name for name, check in grade.checks.items() if check.part == part}
    outcomes = (o for result in results for o in result.outcomes if o.check in checks)
    return {e.file for o in outcomes for e in o.exhibits if isinstance(e, Quote | Picture)}


def _is_only_code(files: Set[str], cited: Set[str]) -> bool:
    """A notebook may be the report, unless the part's evidence was found elsewhere."""
    suffixes = (".py", ".ipynb") if cited else (".py",)
    return files.isdisjoint(cited) and all(name.lower().endswith(suffixes) for name in files)


def _summary(
    place: int, before: Mapping[str, str], now: Mapping[str, str], same: Mapping[str, str]
) -> Message:
    kinds, kept = defaultdict(list), set(same.values())
    # Documents and pictures come first, since a long list is cut.
    for name in sorted({*before, *now}, key=lambda name: (name.lower().endswith(".py"), name)):
        if name in before and name in now:
            kinds["same" if name in same else "changed"].append(name)
        elif name in same:
            kinds["renamed"].append(f"{name} → {same[name]}")
        elif name not in kept:
            kinds["new" if name in now else "gone"].append(name)

    def sentences() -> Iterator[tuple[str, Message | str]]:
        for kind in ("changed", "new", "gone", "renamed", "same"):
            names, rest = kinds[kind][:MAX_NAMED], len(kinds[kind]) - MAX_NAMED
            more = [msg("scoring.files.more", n=rest)] * (rest > 0)
            yield kind, msg(f"scoring.files.{kind}", files=[*names, *more]) if names else ""

    return msg("scoring.files.since", attempt=place, **dict(sentences()))
