"""Recognises text that students were given, by hashes of its runs of words.

An assignment can then ship the hashes of a sheet without any of its sentences.
"""

import hashlib
import re
import zlib
from collections.abc import Iterable, Set

RUN = 5
COPIED = 0.75
"""A sentence is copied when this share of its words lie in runs that a handout has."""
DISTINCTIVE = 10
"""Two people seldom write the same sentence of this many words by chance."""
# Formulas come out differently from each format, so their commands and letters are left out.
COMMAND, WORD = re.compile(r"\\[a-z]+"), re.compile("[a-z][a-z]+")


def words_of(plain: str) -> list[str]:
    return WORD.findall(COMMAND.sub(" ", plain))


def _hashes(words: list[str]) -> list[int]:
    """Of each run of words; of all the words, if they are fewer than a run."""
    encoded = " ".join(words).encode().split()
    runs = zip(*[encoded[start:] for start in range(min(RUN, len(words)))], strict=False)
    return list(map(zlib.crc32, map(b" ".join, runs)))


def ngrams_of(sentences: Iterable[str]) -> frozenset[int]:
    """Runs also cross from one sentence to the next, since another format may cut elsewhere."""
    each = [words_of(sentence) for sentence in sentences]
    whole = [word for words in each for word in words]
    return frozenset(value for words in (whole, *each) for value in _hashes(words))


def copied_words(words: list[str], ngrams: Set[int]) -> int:
    """How many of these words lie in a run that a handout has."""
    count = end = 0
    hashes = _hashes(words)
    for start, value in enumerate(() if ngrams.isdisjoint(hashes) else hashes):
        if value in ngrams:
            stop = min(start + RUN, len(words))
            count += stop - max(start, end)
            end = stop
    return count


def is_copied(plain: str, ngrams: Set[int]) -> bool:
    words = words_of(plain)
    return copied_words(words, ngrams) >= COPIED * max(1, len(words))


def fingerprint_of(plain: str) -> int | None:
    """Equal for sentences with the same words, whatever their numbers. A short one has none."""
    words = words_of(plain)
    if len(words) < DISTINCTIVE:
        return None
    return int.from_bytes(hashlib.sha256(" ".join(words).encode()).digest()[:7])


def dump_ngrams(ngrams: Set[int]) -> str:
    values = [f"{value:08x}" for value in sorted(ngrams)]
    return "".join(" ".join(values[i : i + 11]) + "\n" for i in range(0, len(values), 11))


def load_ngrams(text: str) -> frozenset[int]:
    return frozenset(int(value, 16) for value in text.split())
