"""Rewrites each attempt's origin, in which format 3 wrote every value as text."""

import json
import sqlite3


def migrate(db: sqlite3.Connection) -> None:
    for number, stored in db.execute("SELECT id, submission FROM attempts").fetchall():
        submission = json.loads(stored)
        if origin := submission.get("origin"):
            submission["origin"] = {
                key: value == "1" if key == "on_time" else value
                for key, value in origin.items()
                if value
            }
            row = json.dumps(submission).encode(), number
            db.execute("UPDATE attempts SET submission = ? WHERE id = ?", row)
