"""Finds a quoted passage again in the text that a view shows.

The two texts differ in spaces, accents, list numbers and formulas, and a footer may cut a
sentence. So only letters and digits are compared, and a sentence may be found in pieces.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from grader.documents.sentences import split_sentences
from grader.support.text import fold

CHUNK = 16
"""Fewer letters than this could stand anywhere."""
NEAR = 600
"""In letters: how far a formula, a caption or a footer may push the rest of a sentence."""
BRIDGED = 3 * CHUNK
NOT_LETTERS = re.compile(r"[\W_ˆ]+")
LIST_NUMBER = re.compile(r"^\s*\d{1,3}[.)]\s+", re.MULTILINE)
"""A view draws the numbers of a list, so its text does not hold them."""


class Stretch(NamedTuple):
    """Some characters of one piece of text."""

    piece: int
    start: int
    end: int


@cache
def _letters_of(character: str) -> str:
    return NOT_LETTERS.sub("", fold(character)).replace("ı", "i")


def letters_in(text: str) -> str:
    return "".join(map(_letters_of, text))


class SearchedText:
    """The pieces of text of a view, in reading order."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        letters = [letters_in(piece) for piece in pieces]
        self._letters = "".join(letters)
        self._starts = [0, *accumulate(map(len, letters))]

    def find(self, quote: str, heading: str = "", first_piece: int = 0) -> list[Stretch]:
        """Where the quote stands. Of several places, the first from that piece and heading on."""
        at = self._starts[min(first_piece, len(self._pieces))]
        if not first_piece and heading:
            at = max(0, self._letters.find(letters_in(heading)))
        ranges: list[tuple[int, int]] = []
        quote = LIST_NUMBER.sub("", quote)
        whole = letters_in(quote)
        if whole and (start := self._letters.find(whole, at)) >= 0:
            ranges = [(start, start + len(whole))]
        for sentence in () if ranges else split_sentences(quote):
            ranges += self._sentence(letters_in(sentence), ranges[-1][1] if ranges else at)
        return [stretch for start, end in _merged(ranges) for stretch in self._cut(start, end)]

    def _sentence(self, wanted: str, at: int) -> list[tuple[int, int]]:
        if len(wanted) < CHUNK:
            start = self._letters.find(wanted, at, at + BRIDGED) if wanted else -1
            return [(start, start + len(wanted))] if start >= 0 else []
        for origin in (at, 0):
            if (start := self._letters.find(wanted, origin)) >= 0:
                return [(start, start + len(wanted))]
        chunks = [wanted[n : n + CHUNK] for n in range(0, len(wanted) - CHUNK, CHUNK)]
        chunks.append(wanted[-CHUNK:])
        starts = {self._letters.find(chunk, origin) for chunk in chunks for origin in (at, 0)}
        # The later of two equal runs is the one that comes after `at`, if any does.
        runs = [self._run(chunks, start) for start in sorted(starts - {-1}, key=lambda s: s < at)]
        best = max(runs, key=len, default=[])
        return _merged(best, BRIDGED) if 3 * len(best) >= len(chunks) else []

    def _run(self, chunks: list[str], at: int) -> list[tuple[int, int]]:
        found = []
        for chunk in chunks:
            if (start := self._letters.find(chunk, at, at + NEAR)) >= 0:
                found.append((start, start + CHUNK))
                at = start + 1
        return found

    def _cut(self, start: int, end: int) -> Iterator[Stretch]:
        for piece in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            text, offset = self._pieces[piece], self._starts[piece]
            counts = list(accumulate(len(_letters_of(character)) for character in text))
            first = bisect_right(counts, start - offset) if start >= offset else 0
            last = min(len(text), bisect_left(counts, end - offset) + 1)
            while last < len(text) and not (text[last].isspace() or _letters_of(text[last])):
                last += 1  # the full stop
            if text[first:last].strip():
                yield Stretch(piece, first, last)


def _merged(ranges: list[tuple[int, int]], gap: int = 0) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1] + gap:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
