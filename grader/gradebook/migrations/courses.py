"""Adds what a course keeps: the lab of each LTI activity, and who its visitors are."""

import sqlite3

from grader.gradebook.statements import run_script

TABLES = """
ALTER TABLE lti_activities ADD COLUMN lab TEXT NOT NULL DEFAULT '';
CREATE TABLE lti_people (
    id TEXT PRIMARY KEY,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE
);
"""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
