"""Searches a gradebook, and optionally an earlier one, for hand-ins that are unusually alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from grader.documents.collect import handout_ngrams
from grader.gradebook import Attempt, Gradebook
from grader.gradebook.shared_work import partners_ever
from grader.loading.sources import read_sources
from grader.results import Files
from grader.similarity.fingerprints import (
    CODE,
    PROSE,
    Hashes,
    Material,
    every_hash,
    fingerprints,
    union,
)
from grader.similarity.pairs import alike, identical

KINDS = (CODE, PROSE)


class Compared(NamedTuple):
    """One of the hand-ins that are compared."""

    book: Gradebook
    attempt: Attempt
    earlier: bool
    """It is from the gradebook that this one is held against."""

    def texts(self, kind: Material) -> dict[str, str]:
        return self.book.extracts(self.attempt).get(kind.name, {})


class AlikePair(NamedTuple):
    kind: Material
    first: Compared
    second: Compared
    share: float
    """Of what is particular to the shorter of the two."""
    shared: Hashes


class SimilarityFindings(NamedTuple):
    pairs: list[AlikePair]
    """The most alike first."""
    compared: int
    ungraded: int
    """Hand-ins left out because they have no result yet."""


def search(book: Gradebook, against: Gradebook | None = None) -> SimilarityFindings:
    every = [*_works(book, earlier=False), *(_works(against, earlier=True) if against else ())]
    works = [work for work in every if work.attempt.state == "graded"]
    # Partners on any attempt, since a pair that splits up has still written the code together.
    together = partners_ever(book)

    def may_pair(one: int, other: int) -> bool:
        first, second = works[one], works[other]
        if first.earlier or second.earlier:
            # An LMS's numbers start afresh each year, so an equal id says nothing.
            return first.earlier != second.earlier
        ours, theirs = first.attempt.students, second.attempt.students
        return not any((a, b) in together for a in ours for b in theirs)

    given = {**(_given(against, "earlier") if against else {}), **_given(book, "present")}
    pairs: list[AlikePair] = []
    for kind in KINDS:
        own = _own_fingerprints(kind, works, given)
        found = {(f.first, f.second): (f.share, f.shared) for f in alike(kind, own, may_pair)}
        if kind is PROSE:
            for one, other in identical((work.texts(kind).values() for work in works), may_pair):
                found[one, other] = 1.0, np.intersect1d(own[one], own[other])
        pairs += (AlikePair(kind, works[a], works[b], *how) for (a, b), how in found.items())
    pairs.sort(key=lambda pair: (-round(pair.share, 2), -len(pair.shared)))
    return SimilarityFindings(pairs, len(works), len(every) - len(works))


def _works(book: Gradebook, *, earlier: bool) -> Iterator[Compared]:
    counting = {grade.attempt for grade in book.grades()}
    return (Compared(book, a, earlier) for a in book.current_attempts() if a.id in counting)


def _given(book: Gradebook, folder: str) -> Files:
    stored = book.blob("handouts")
    files = msgspec.msgpack.decode(stored, type=dict[str, bytes]) if stored else {}
    return {f"{folder}/{name}": content for name, content in files.items()}


def _own_fingerprints(kind: Material, works: Sequence[Compared], given: Files) -> list[Hashes]:
    """Less what students were given. The prose of a result is already without it."""
    sheet: frozenset[int] = frozenset()
    theirs = []
    if kind is CODE:
        sheet = handout_ngrams(tuple(given.items()))
        for cells in read_sources(given, ())[0].values():
            theirs.append(every_hash(kind, kind.tokens("\n".join(cell.text for cell in cells))))
    found = []
    for work in works:
        own, from_sheet = fingerprints(kind, work.texts(kind).values(), sheet)
        found.append(own)
        theirs.append(from_sheet)
    everyones = set(union(theirs).tolist())
    return [np.array([h for h in own.tolist() if h not in everyones], np.int64) for own in found]
