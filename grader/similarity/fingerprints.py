"""Code and prose as fingerprints: hashes of short runs of tokens, winnowed by copydetect.

The tokens are ours. copydetect's own pass through Pygments, which alone would take longer than
all the rest, and are hashed with a salt, so that two runs would not list the same pairs.
"""

import builtins
import keyword
import re
import zlib
from collections.abc import Callable, Iterable, Set
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from copydetect.utils import get_copied_slices, hashed_kgrams, winnow
from numpy.typing import NDArray

from grader.documents import plain
from grader.documents.handouts import copied_words, words_of
from grader.support.text import fold

Hashes = NDArray[np.int64]
Token = tuple[str, int, int]
"""What it counts as, and where it starts and ends."""

MAX_CHARACTERS = 500_000
"""Of one hand-in's code, and of its prose: some 12,000 lines, or 150 pages."""
WINDOW = 4

# A string that is never closed ends with its line or its file, so that matching stays linear.
LONG_STRING = r""""{3}[\s\S]*?(?:"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)"""
SHORT_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
PYTHON = re.compile(
    # Comments, imports, docstrings and commas are what a copier or a formatter changes first.
    rf"(?P<skip>#.*|^[ \t]*+(?:(?:import|from) .*|[rR]?(?:{LONG_STRING})))"
    rf"|(?P<string>[rbfuRBFU]{{0,2}}(?:{LONG_STRING}|{SHORT_STRING}))"
    r"|(?P<name>[^\W\d]\w*)|\d[\w.]*|[^\s,;\\]",
    re.MULTILINE,
)
# An accent may be a character of its own, as in text from a Mac.
WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*+){2,}+")
RESERVED = frozenset(keyword.kwlist) | frozenset(dir(builtins))


def code_tokens(text: str) -> list[Token]:
    """Names that the author could choose all look alike. Those of Python and libraries do not."""
    own = {*re.findall(r"\bdef +(\w+)", text), *re.findall(r"\.(\w+) *=(?!=)", text)}
    tokens = []
    previous = ""
    for match in PYTHON.finditer(text):
        kind, word = match.lastgroup, match[0]
        if kind == "skip":
            continue
        if kind == "string":
            word = "string"
        elif kind == "name" and (word in own if previous == "." else word not in RESERVED):
            word = "name"
        tokens.append((word, match.start(), match.end()))
        previous = word
    return tokens


_folded = lru_cache(maxsize=50_000)(fold)


def prose_tokens(text: str) -> list[Token]:
    return [(_folded(match[0]), match.start(), match.end()) for match in WORD.finditer(text)]


class Material(NamedTuple):
    """Code or prose: how it is cut into tokens, and how much in common is worth listing."""

    name: str
    """Its key in `Result.extracts`."""
    tokens: Callable[[str], list[Token]]
    run: int
    """Tokens in a fingerprint."""
    least_share: float
    least_evidence: float
    """Shared fingerprints, each counted by its rarity, below which a likeness is chance."""


CODE = Material("code", code_tokens, run=12, least_share=0.35, least_evidence=60)
PROSE = Material("prose", prose_tokens, run=5, least_share=0.25, least_evidence=20)


def every_hash(kind: Material, tokens: list[Token]) -> Hashes:
    # Python hashes a tuple of integers the same way in every process.
    numbers = tuple(zlib.crc32(word.encode(errors="replace")) for word, _, _ in tokens)
    return np.asarray(hashed_kgrams(numbers, kind.run), dtype=np.int64)


def union(sets: Iterable[Hashes]) -> Hashes:
    return np.unique(np.concatenate([np.empty(0, np.int64), *sets]))


def fingerprints(kind: Material, texts: Iterable[str], sheet: Set[int]) -> tuple[Hashes, Hashes]:
    """Those of one hand-in, and those among them that are half or more on lines of the sheet.

    `sheet` holds the hashed runs of words that `grader.documents` keeps of the handouts.
    """
    found, given = [], []
    room = MAX_CHARACTERS
    for whole in texts:
        text, room = whole[:room], max(0, room - len(whole))
        tokens = kind.tokens(text)
        if len(tokens) < kind.run:
            continue
        hashes, starts = winnow(every_hash(kind, tokens), WINDOW, remove_duplicates=False)
        found.append(hashes)
        if sheet:
            so_far = np.cumsum(np.append(0, _on_the_sheet(text, tokens, sheet)))
            given.append(hashes[so_far[starts + kind.run] - so_far[starts] >= kind.run / 2])
    return union(found), union(given)


def _on_the_sheet(text: str, tokens: list[Token], sheet: Set[int]) -> NDArray[np.bool_]:
    """For each token, whether the sheet has all the words of its line."""
    lines = text.split("\n")
    each = (words_of(plain(line)) for line in lines)
    copied = np.array([0 < copied_words(words, sheet) == len(words) for words in each])
    ends = np.cumsum([len(line) + 1 for line in lines])
    return copied[np.searchsorted(ends, [start for _, start, _ in tokens], side="right")]


def spans(kind: Material, text: str, shared: Hashes) -> list[tuple[int, int]]:
    """Where in a text these fingerprints come from."""
    tokens = kind.tokens(text[:MAX_CHARACTERS])
    starts = np.flatnonzero(np.isin(every_hash(kind, tokens), shared))
    runs = get_copied_slices(starts, kind.run).T
    return [(tokens[first][1], tokens[last - 1][2]) for first, last in runs]
