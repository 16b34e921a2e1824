"""From an upload as it came to the files that are graded."""

import posixpath
from collections.abc import Iterable

from grader.intake import limits
from grader.intake.archives import is_archive, open_archive
from grader.intake.kit_files import without_kit_files
from grader.intake.limits import Budget, Refused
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
    files = _opened(own, Budget(), 0, refusals)
    doubts = refusals or ([] if files else [msg("intake.empty")])
    return files, Findings(notes=tuple(doubts), reviews=tuple(map(Review, doubts)))


def _opened(files: Files, budget: Budget, depth: int, refusals: list[Message]) -> dict[str, bytes]:
    files = without_kit_files(files)
    archives = [name for name, data in files.items() if is_archive(name, data)]
    result = dict(files)
    for name in archives:
        del result[name]
    if depth == 0:  # deeper down, the archive that held them has paid
        try:
            budget.spend(sum(map(len, result.values())), len(result))
        except Refused as refusal:
            refusals.append(msg("intake.refused-whole", cause=refusal.cause))
            return {}
    folders = _folders(result)
    for name in [name for name in result if name in folders]:
        result[free_name(name, folders | result.keys())] = result.pop(name)
    taken = folders | result.keys()
    # The small ones first: a large data set must not use up the budget before the code is read.
    for name in sorted(archives, key=lambda name: (len(files[name]), name)):
        if len(refusals) >= MAX_REFUSALS:
            break
        try:
            if depth >= limits.MAX_NESTING:
                raise Refused(msg("intake.cause.too-deep", limit=limits.MAX_NESTING))
            inside = _opened(open_archive(files[name], budget), budget, depth + 1, refusals)
        except Refused as refusal:
            refusals.append(msg("intake.refused", file=name, cause=refusal.cause))
            continue
        # Students often leave an archive of their work beside the work itself.
        if not any(_holds(result, folder, inside) for folder in (stem(name), _parent(name))):
            folder = free_name(stem(name), taken)
            taken.add(folder)
            result |= {f"{folder}/{path}": data for path, data in inside.items()}
    return dict(sorted(unwrapped(result).items()))


def _parent(name: str) -> str:
    return posixpath.dirname(name)


def _holds(files: Files, folder: str, others: Files) -> bool:
    return all(files.get(posixpath.join(folder, name)) == data for name, data in others.items())


def _folders(names: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for name in names:
        while (name := _parent(name)) and name not in folders:
            folders.add(name)
    return folders
