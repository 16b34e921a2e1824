"""Small pieces that the gradebook's modules share."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

T = TypeVar("T")

BATCH = 100
AMONG = "(SELECT value FROM json_each(?))"
"""For `IN`: its one parameter is a list as JSON."""


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def now() -> datetime:
    return datetime.now(UTC)


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Run statements separated by semicolons. Unlike `executescript`, it commits nothing."""
    for statement in script.split(";"):
        db.execute(statement)
