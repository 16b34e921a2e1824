"""Adds the table of the items that staff add to the rubric."""

import sqlite3

from grader.gradebook.statements import run_script

TABLES = """
CREATE TABLE rubric_items (id INTEGER PRIMARY KEY, number INTEGER NOT NULL, item BLOB NOT NULL);
"""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
