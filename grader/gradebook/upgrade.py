"""Brings a gradebook of an earlier release to today's format, after a backup."""

import importlib

from grader.errors import GraderFault, UserError
from grader.gradebook import migrations
from grader.gradebook.database import Database
from grader.support.disk import swapped_in

BACKUPS = "gradebook-format-*.sqlite"
"""The copies that upgrades leave beside the gradebook."""


def needs_upgrade(book: Database) -> bool:
    """Whether the file's format is an earlier one. One that we cannot upgrade is refused."""
    found = book.stored_format()
    if not migrations.OLDEST_FORMAT <= found <= migrations.FORMAT:
        which = "a newer" if found > migrations.FORMAT else "the older"
        raise UserError(
            f"{book.path} has format {found}, and this grader reads formats "
            f"{migrations.OLDEST_FORMAT} to {migrations.FORMAT}: "
            f"use {which} mlp-grader, or another folder."
        )
    return found < migrations.FORMAT


def upgrade(book: Database) -> None:
    """Run each step that is due in a transaction of its own. An interrupted upgrade goes on."""
    found = book.stored_format()
    due = migrations.STEPS[found - migrations.OLDEST_FORMAT :]
    if not due:
        return
    with swapped_in(book.folder / BACKUPS.replace("*", str(found))) as partial:
        book.backup(partial)
    # A step may build a table anew, and dropping the old one must not cascade.
    book.query("PRAGMA foreign_keys = OFF")
    try:
        for number, name in enumerate(due, found + 1):
            with book.transaction() as db:
                importlib.import_module(f"{migrations.__name__}.{name}").migrate(db)
                if db.execute("PRAGMA foreign_key_check").fetchone():
                    raise GraderFault(
                        f"{book.path} has rows that format {number} cannot hold. "
                        "Nothing is lost: please report this."
                    )
                db.execute(f"PRAGMA user_version = {number}")
    finally:
        book.query("PRAGMA foreign_keys = ON")
