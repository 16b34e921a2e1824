"""Finds the alike among many sets of fingerprints, without comparing every pair.

Right solutions of a short exercise resemble each other, so a fingerprint counts for less the
more hand-ins have it, and for nothing once most do.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grader.similarity.fingerprints import Hashes, Kind

HOLDERS = 12
"""Of a fingerprint's holders, how many are looked at as candidates."""
CANDIDATES = 5
"""How many others each hand-in is compared with in full."""


class Likeness(NamedTuple):
    first: int
    second: int
    share: float
    """Of the smaller one's own material."""
    shared: Hashes


class Index:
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
    kind: Kind, works: Sequence[Hashes], may_pair: Callable[[int, int], bool]
) -> Iterator[Likeness]:
    if len(works) < 2:
        return
    index = Index(works)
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
