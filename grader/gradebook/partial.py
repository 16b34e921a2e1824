"""An attempt replaces the earlier ones, though its author may have meant to correct one file."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from grader.gradebook.attempts import Attempts
from grader.gradebook.same_files import same_files
from grader.gradebook.statements import AMONG
from grader.results import Findings, Result, Review, msg
from grader.scoring import PartScore, score

MAX_NAMED = 5


class JudgedAttempt(NamedTuple):
    place: int
    """Among the student's attempts, from 1."""
    attempt: int
    key: str
    files: str
    """Their names, as JSON."""


def judged_attempts(book: Attempts, students: Sequence[str]) -> dict[str, list[JudgedAttempt]]:
    """Those of each student that have had a result, the latest first."""
    found: dict[str, list[JudgedAttempt]] = defaultdict(list)
    for student, place, attempt, key, files in book.query(
        "SELECT student, row_number() OVER (PARTITION BY student ORDER BY place), "
        "attempt, key, files FROM authors JOIN attempts ON id = attempt "
        f"LEFT JOIN results USING (key) WHERE student IN {AMONG} ORDER BY place DESC",
        json.dumps(students),
    ):
        if files:
            found[student].append(JudgedAttempt(place, attempt, key, files))
    return found


def doubt_if_partial(book: Attempts, result: Result, earlier: Sequence[JudgedAttempt]) -> Findings:
    """A review, if files of an earlier attempt are gone and that may have cost points."""
    from grader.intake.names import lacking  # most commands need nothing else of that package

    for other in earlier:
        if gone := lacking(json.loads(other.files), result.files):
            for (stored,) in book.query("SELECT result FROM results WHERE key = ?", other.key):
                before = msgspec.msgpack.decode(stored, type=Result)
                kept = same_files(before.digests, result.digests)
                if not (gone := [name for name in gone if name not in kept]):
                    break
                was, now = score(book.rubric, before).parts, score(book.rubric, result).parts
                # The loader says if graded code has no successor. Nothing does for other files.
                unseen = not set(gone) <= set(before.graded_files)
                if parts := tuple(n for n in now if _may_have_lost(was[n], now[n], unseen)):
                    doubt = msg("scoring.partial", attempt=other.place, files=gone[:MAX_NAMED])
                    return Findings(reviews=(Review(doubt, parts),))
    return Findings()


def _may_have_lost(was: PartScore, now: PartScore, unseen: bool) -> bool:
    """A part at zero may count too: the old mistake may have kept the other files from earning."""
    if unseen and not now.auto_score:
        return now.max_score > 0
    before = now.max_score if was.auto_score is None else was.auto_score
    return now.auto_score is not None and now.auto_score < before
