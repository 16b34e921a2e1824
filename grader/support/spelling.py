"""Which names are nearly another."""

import re
from collections.abc import Iterable

from grader.support.text import fold

MOST_NEAR = 3
LONGEST_NAME = 60
SHORTENED = 3.5
"""The distance from a name to its beginning, its initials or some of its words."""


def nearest(word: str, names: Iterable[str]) -> list[str]:
    """The few names that someone may have meant by `word`, the nearest first."""
    found = sorted((gap, name) for name in set(names) if (gap := distance(word, name)))
    return [name for _, name in found[:MOST_NEAR]]


def distance(word: str, name: str) -> float:
    """About the number of keys by which they differ. 0 if they are the same, or unalike."""
    if word == name or max(len(word), len(name)) > LONGEST_NAME:
        return 0
    short, long = sorted((fold(each).replace("_", "") for each in (word, name)), key=len)
    if short == long:
        return 0.5
    allowed = 1 if len(long) < 5 else 2 if len(long) < 9 else 3
    if len(long) - len(short) <= allowed and len(set(long) ^ set(short)) <= 2 * allowed:
        keys = _keys(short, long)
        if keys <= allowed and keys < len(long) - (len(short) > 1):
            return keys
    ours, theirs = (each.lower().strip("_").split("_") for each in (word, name))
    shortened = len(short) > 2 and long.startswith(short)
    initials = len(theirs) > 1 and word == "".join(part[:1] for part in theirs)
    nested = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return SHORTENED if shortened or initials or nested else 0


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case. `dW` has two."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*", name)]


def _keys(one: str, other: str) -> int:
    """Letters added, dropped, replaced or exchanged with the next."""
    rows = [list(range(len(other) + 1))]
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, its in enumerate(other, 1):
            row.append(min(row[-1] + 1, rows[-1][j] + 1, rows[-1][j - 1] + (letter != its)))
            if i > 1 and j > 1 and (letter, one[i - 2]) == (other[j - 2], its):
                row[-1] = min(row[-1], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]
