"""Finds the alike among many sets of fingerprints, without comparing every pair.

Right solutions of a short exercise resemble each other, so a fingerprint counts for less the
more hand-ins have it, and for nothing once most do.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.similarity.fingerprints import Hashes, Material

HOLDERS = 12
"""Of a fingerprint's holders, how many are looked at as candidates."""
CANDIDATES = 5
"""How many others each hand-in is compared with in full."""
FEWEST_WORDS = 20
"""In a file that is listed for being the same as another: less is a title or a line of usage."""


class Likeness(NamedTuple):
    first: int
    second: int
    share: float
    """Of the smaller one's own material."""
    shared: Hashes


class FingerprintIndex:
    def __init__(self, works: Sequence[Hashes]) -> None:
        everything = np.concatenate(works)
        owners = np.repeat(np.arange(len(works), dtype=np.int32), [len(work) for work in works])
        order = np.argsort(everything, kind="stable")
        self.holders = owners[order]
        self.hashes, self.starts, self.counts = np.unique(
            everything[order], return_index=True, return_counts=True
        )
        size = max(len(works), 8)
        rarity = np.log(size / np.maximum(self.counts, 2)) / np.log(size / 2)
        self.weights = np.where(self.counts > max(len(works) / 2, 2), 0.0, rarity)

    def places(self, work: Hashes) -> Hashes:
        """Where a work's fingerprints are in the index, less those that count for nothing."""
        places = np.searchsorted(self.hashes, work)
        return places[self.weights[places] > 0]

    def neighbours(self, places: Hashes) -> Iterator[int]:
        """The works that hold these too, those with most of the rare ones first."""
        places = places[self.counts[places] > 1]
        steps = np.arange(HOLDERS)
        exists = steps < self.counts[places, None]
        holders = self.holders[(self.starts[places, None] + steps)[exists]]
        votes = np.broadcast_to(self.weights[places, None], exists.shape)[exists]
        works, which = np.unique(holders, return_inverse=True)
        return map(int, works[np.argsort(-np.bincount(which, votes), kind="stable")])


def alike(
    kind: Material, works: Sequence[Hashes], may_pair: Callable[[int, int], bool]
) -> Iterator[Likeness]:
    if len(works) < 2:
        return
    index = FingerprintIndex(works)
    places = [index.places(work) for work in works]
    sizes = [index.weights[own].sum() for own in places]
    compared = set()
    for one, own in enumerate(places):
        others = (other for other in index.neighbours(own) if other != one and may_pair(one, other))
        for _, other in zip(range(CANDIDATES), others, strict=False):
            pair = min(one, other), max(one, other)
            if pair in compared:
                continue
            compared.add(pair)
            shared = np.intersect1d(own, places[other], assume_unique=True)
            evidence = index.weights[shared].sum()
            share = float(evidence / min(sizes[one], sizes[other]))
            if evidence >= kind.least_evidence and share >= kind.least_share:
                yield Likeness(*pair, min(share, 1.0), index.hashes[shared])


def identical(
    works: Iterable[Iterable[str]], may_pair: Callable[[int, int], bool]
) -> set[tuple[int, int]]:
    """The pairs of works that have a file with the very same text, however many others have it.

    In a large group, each work is paired with a few others only.
    """
    holders: dict[bytes, list[int]] = defaultdict(list)
    for work, texts in enumerate(works):
        for text in set(texts):
            if len(text.split(maxsplit=FEWEST_WORDS)) >= FEWEST_WORDS:
                holders[hashlib.sha256(text.encode(errors="replace")).digest()].append(work)
    return {
        (min(one, other), max(one, other))
        for group in holders.values()
        for one in group
        for other in islice((o for o in group if o != one and may_pair(one, o)), CANDIDATES)
    }
