"""What hand-ins have in common: their authors, their sentences and their pictures.

Each result's fingerprints are stored with it and erased with it. Who else has one is looked up
when a page is drawn, so no stored result names another student.
"""

import hashlib
import json
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.gradebook.database import Database
from grader.gradebook.statements import AMONG
from grader.messages import label
from grader.results import Author, Exhibit, Message, Picture, Quote, Result, msg
from grader.scoring import Grade

NAMED = 3
"""How many of the others a flag names."""
WIDESPREAD = 10
"""What more others than this have comes from a common source. To name three would be unfair."""
MAX_SENTENCES = 3000
"""Of one hand-in's prose, how many are stored: some 100 pages."""

# The limit keeps a look-up as quick for a sentence that the whole class has as for any other.
HOLDERS = f"""
SELECT wanted.value, (
    SELECT json_group_array(json_array(id, name)) FROM (
        SELECT DISTINCT people.id, people.name FROM fingerprints
        CROSS JOIN attempts USING (key)
        CROSS JOIN authors ON authors.attempt = attempts.id
        CROSS JOIN people ON people.id = authors.student
        WHERE fingerprint = wanted.value AND people.id NOT IN (
            SELECT b.student FROM authors a JOIN authors b USING (attempt)
            WHERE a.student IN {AMONG}
        )
        LIMIT {WIDESPREAD + 1}
    )
) FROM json_each(?) AS wanted
"""


def partners_ever(book: Database) -> set[tuple[str, str]]:
    """The ids of each two people who handed in any attempt together, both ways round."""
    return set(
        book.query("SELECT a.student, b.student FROM authors a JOIN authors b USING (attempt)")
    )


def fingerprints_of(result: Result) -> set[int]:
    """Of the sentences and pictures of a result that still has its extracts."""
    found = {*_shown_in(result), *map(_as_number, result.extracts.get("pictures", {}).values())}
    if prose := "\n".join(result.extracts.get("prose", {}).values()):
        # Late, so that commands which only read the gradebook start without the readers.
        from grader.documents import plain
        from grader.documents.handouts import fingerprint_of

        sentences = prose.splitlines()[:MAX_SENTENCES]
        found.update(filter(None, (fingerprint_of(plain(sentence)) for sentence in sentences)))
    return found


def with_shared_work(
    book: Database, grade: Grade, may_name: Callable[[str], bool] = lambda student: True
) -> Grade:
    """The grade, with a flag on each quotation and picture that another hand-in has too.

    Those who ever handed in with one of its authors are left out. `may_name` takes a student's id.
    """
    if not (grade.result and (wanted := sorted(set(_shown_in(grade.result))))):
        return grade
    authors = [grade.student.id, *(partner.id for partner in grade.partners)]
    rows = book.query(HOLDERS, json.dumps(authors), json.dumps(wanted))
    holders = {number: json.loads(people) for number, people in rows if people != "[]"}
    if not holders:
        return grade

    def flagged(exhibit: Exhibit) -> Exhibit:
        groups = [holders[number] for number in _fingerprints(exhibit) if number in holders]
        if not (groups and isinstance(exhibit, Quote | Picture)):
            return exhibit
        flag = "similarity.same-picture" if isinstance(exhibit, Picture) else "similarity.same-text"
        return replace(exhibit, flags=(*exhibit.flags, msg(flag, names=_who(groups, may_name))))

    outcomes = (replace(o, exhibits=tuple(map(flagged, o.exhibits))) for o in grade.result.outcomes)
    return replace(grade, result=replace(grade.result, outcomes=tuple(outcomes)))


def _who(groups: list[list[list[str]]], may_name: Callable[[str], bool]) -> list[str | Message]:
    """The words for the others. Each group has the id and name of those who hold one sentence."""
    few = [group for group in groups if len(group) <= WIDESPREAD]
    if not few:
        return [msg("similarity.widespread", n=WIDESPREAD)]
    others = {Author(*row) for group in few for row in group}
    names: list[str | Message] = [*sorted(label(p) for p in others if may_name(p.id))[:NAMED]]
    if len(names) < len(others) or len(few) < len(groups):
        names.append(msg("similarity.others") if names else msg("similarity.unnamed"))
    return names


def _shown_in(result: Result) -> Iterator[int]:
    for outcome in result.outcomes:
        for exhibit in outcome.exhibits:
            yield from _fingerprints(exhibit)


def _fingerprints(exhibit: Exhibit) -> tuple[int, ...]:
    if isinstance(exhibit, Picture) and exhibit.fingerprint:
        return (_as_number(exhibit.fingerprint),)
    return exhibit.fingerprints if isinstance(exhibit, Quote) else ()


def _as_number(fingerprint: str) -> int:
    """A picture's fingerprint, in the size that SQLite stores best."""
    return int.from_bytes(hashlib.sha256(fingerprint.encode()).digest()[:7])
