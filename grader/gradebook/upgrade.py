"""Brings a gradebook of an earlier release to today's format, after a backup."""

import importlib

from grader.errors import GraderFault, UserError
from grader.gradebook import migrations
from grader.gradebook.database import Database
from grader.messages import msg
from grader.support.disk import swapped_in

BACKUPS = "gradebook-format-*.sqlite"
"""The copies that upgrades leave beside the gradebook."""


def needs_upgrade(book: Database) -> bool:
    """Whether the file's format is an earlier one. One that we cannot upgrade is refused."""
    found = book.stored_format()
    if not migrations.OLDEST_FORMAT <= found <= migrations.FORMAT:
        which = (
            msg("gradebook.a-newer") if found > migrations.FORMAT else msg("gradebook.the-older")
        )
        raise UserError(
            msg(
                "gradebook.other-format",
                path=book.path,
                found=found,
                oldest_format=migrations.OLDEST_FORMAT,
                format=migrations.FORMAT,
                which=which,
            )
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
                        msg("gradebook.cannot-upgrade", path=book.path, number=number)
                    )
                db.execute(f"PRAGMA user_version = {number}")
    finally:
        book.query("PRAGMA foreign_keys = ON")
