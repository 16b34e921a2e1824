"""Small pieces of SQL that the gradebook's modules share."""

import sqlite3


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Run statements separated by semicolons. Unlike `executescript`, it commits nothing."""
    for statement in script.split(";"):
        db.execute(statement)
