"""From an upload as it came to the files that are graded."""

import posixpath
from bisect import bisect_left, insort
from collections.abc import Iterable

from grader.intake import limits
from grader.intake.archives import is_archive, open_archive
from grader.intake.kit_files import without_kit_files
from grader.intake.limits import ArchiveRefused, UnpackingBudget
from grader.intake.names import (
    free_name,
    leads_outside,
    normalised,
    stem,
    unwrapped,
    without_junk,
)
from grader.results import Files, Findings, Message, Review, msg

MAX_REFUSALS = 10
"""After so many, the other archives of a hand-in are not tried."""


def unpack(upload: Files) -> tuple[Files, Findings]:
    """Opens the archives, and removes junk and wrapping folders. What is refused goes to review."""
    refusals: list[Message] = []
    named: dict[str, bytes] = {}
    for raw, data in sorted(upload.items()):
        name = normalised(raw)
        if leads_outside(name) or name == "." or len(name) > limits.MAX_PATH:
            refusals.append(msg("intake.left-out", file=name[:200]))
        elif named.get(name) != data:
            named[free_name(name, named)] = data
    own = {name: named[name] for name in without_junk(named)}
    files = _opened(own, UnpackingBudget(), 0, refusals)
    doubts = refusals or ([] if files else [msg("intake.empty")])
    return files, Findings(notes=tuple(doubts), reviews=tuple(map(Review, doubts)))


def _opened(
    files: Files, budget: UnpackingBudget, depth: int, refusals: list[Message]
) -> dict[str, bytes]:
    files = without_kit_files(files)
    archives = [name for name, data in files.items() if is_archive(name, data)]
    result = dict(files)
    for name in archives:
        del result[name]
    if depth == 0:  # deeper down, the archive that held them has paid
        try:
            budget.spend(sum(map(len, result.values())), len(result))
        except ArchiveRefused as refusal:
            refusals.append(msg("intake.refused-whole", cause=refusal.cause))
            return {}
    else:
        budget.refund(sum(len(files[name]) for name in archives))
    taken = _Paths(files)
    for name in [name for name in result if taken.has_folder(name)]:
        result[taken.claim(name)] = result.pop(name)
    # The small ones first: a large data set must not use up the budget before the code is read.
    for name in sorted(archives, key=lambda name: (len(files[name]), name)):
        if len(refusals) >= MAX_REFUSALS:
            break
        try:
            if depth >= limits.MAX_NESTING:
                raise ArchiveRefused(msg("intake.cause.too-deep", limit=limits.MAX_NESTING))
            inside = _opened(open_archive(name, files[name], budget), budget, depth + 1, refusals)
        except ArchiveRefused as refusal:
            refusals.append(msg("intake.refused", file=name, cause=refusal.cause))
            continue
        # Students often leave an archive of their work beside the work itself.
        places = stem(name), posixpath.dirname(name)
        if not any(_holds(result, folder, inside) for folder in places):
            taken.names.remove(name)  # it may have no extension to lose
            folder = taken.claim(_folder_for(name))
            result |= {f"{folder}/{path}": data for path, data in inside.items()}
    return dict(sorted(unwrapped(result).items()))


def _folder_for(archive: str) -> str:
    """Its stem, unless that is no folder's name, as with `...zip`."""
    inside = f"{stem(archive)}/file"
    return archive if normalised(inside) != inside or leads_outside(inside) else stem(archive)


def _holds(files: Files, folder: str, others: Files) -> bool:
    return all(files.get(posixpath.join(folder, name)) == data for name, data in others.items())


class _Paths:
    """Files and their folders. The folders are not listed: one path can have hundreds."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)

    def _from(self, start: str) -> str:
        at = bisect_left(self.names, start)
        return self.names[at] if at < len(self.names) else ""

    def has_folder(self, name: str) -> bool:
        return self._from(f"{name}/").startswith(f"{name}/")

    def __contains__(self, name: object) -> bool:
        return self._from(str(name)) == name or self.has_folder(str(name))

    def claim(self, name: str) -> str:
        insort(self.names, free := free_name(name, self))
        return free
