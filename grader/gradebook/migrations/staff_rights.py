"""Adds the tables of who may publish in a course, and of the sessions that were ended."""

import sqlite3

from grader.gradebook.statements import run_script

TABLES = """
CREATE TABLE lti_teachers (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    sub TEXT NOT NULL,
    PRIMARY KEY (course, sub)
);
CREATE TABLE ended_sessions (id TEXT PRIMARY KEY, expires REAL NOT NULL);
"""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
