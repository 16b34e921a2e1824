"""Finds the files that two attempts have in common, from the digest of each."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath


def same_files(before: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """The present name of each unchanged file, by its earlier one. It may be renamed or moved.

    Files that swap names have changed, since a report shows its pictures by name. So has one
    with another suffix, which is read in another way.
    """
    same = {name: name for name, digest in before.items() if now.get(name) == digest}
    arrived = defaultdict(list)
    for name in sorted(now.keys() - before.keys()):
        arrived[now[name], PurePosixPath(name).suffix.lower()].append(name)
    for name in sorted(before.keys() - now.keys()):
        if alike := arrived[before[name], PurePosixPath(name).suffix.lower()]:
            same[name] = alike.pop(0)
    return same
