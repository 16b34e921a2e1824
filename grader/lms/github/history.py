"""What a clone's commits say of a hand-in. No Git program runs, so no setting of the clone acts."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from dulwich.objects import ObjectID
from dulwich.repo import Repo

from grader.messages import Message, msg

MAX_COMMITS = 1_000
"""How far back a person's commit is looked for."""
MAX_BRANCHES = 100
CLOCK_ERROR = timedelta(hours=1)
BRANCH = re.compile(rb"refs/remotes/origin/(?!(HEAD|feedback)\Z)(?P<name>.+)")
"""Classroom makes `feedback` itself, for the staff's comments."""


class History(NamedTuple):
    is_clone: bool
    """It came from a repository of the same name."""
    time: datetime | None = None
    """Of the last commit that a person made, or else of a robot's."""
    doubts: tuple[Message, ...] = ()


def read_history(folder: Path) -> History:
    try:
        with Repo(str(folder)) as repository:
            return _history(repository, folder.name)
    except Exception:  # dulwich has no one error for a damaged repository
        return History(is_clone=False, doubts=(msg("intake.unreadable-history"),))


def _history(repository: Repo, name: str) -> History:
    try:
        address = repository.get_config().get((b"remote", b"origin"), b"url").decode()
    except KeyError:
        address = ""
    remote = re.split(r"[/\\:]", address.rstrip("/"))[-1].removesuffix(".git")
    references = repository.get_refs()
    head = [commit for reference, commit in references.items() if reference == b"HEAD"]
    time = _last_by_a_person(repository, head)
    branches = {
        found["name"].decode(errors="replace"): commit
        for reference, commit in sorted(references.items())
        if (found := BRANCH.fullmatch(reference)) and commit not in head
    }
    newer = [
        branch
        for branch, commit in list(branches.items())[:MAX_BRANCHES]
        if (last := _last_by_a_person(repository, [commit], head)) and (not time or last >= time)
    ]
    doubts = [msg("intake.other-branch", branches=newer[:5])] if newer else []
    if head and not time and not newer:
        doubts.append(msg("intake.no-commit"))
        time = datetime.fromtimestamp(
            next(iter(repository.get_walker(head))).commit.commit_time, UTC
        )
    if time and time > datetime.now(UTC) + CLOCK_ERROR:
        doubts.append(msg("intake.future-commit", date=time.date().isoformat()))
        time = None
    return History(remote.casefold() == name.casefold(), time, tuple(doubts))


def _last_by_a_person(
    repository: Repo, tips: Sequence[ObjectID], known: Sequence[ObjectID] = ()
) -> datetime | None:
    """The date of the last commit that leads to `tips` and not to `known`.

    Classroom's robots commit too, also after the due date.
    """
    if not tips:
        return None
    for entry in repository.get_walker(include=tips, exclude=known, max_entries=MAX_COMMITS):
        if b"[bot]" not in entry.commit.author:
            return datetime.fromtimestamp(entry.commit.commit_time, UTC)
    return None
