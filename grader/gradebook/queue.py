"""The queue in which attempts wait to be judged, and the results that they get."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from grader.gradebook.arrivals import Arrivals
from grader.gradebook.attempts import Attempt
from grader.gradebook.people import touch
from grader.gradebook.shared_work import fingerprints_of
from grader.gradebook.statements import now
from grader.results import Result
from grader.scoring import score


class Queue(Arrivals):
    def pending(self) -> Iterator[Attempt]:
        """Those with no result yet, oldest first, including those that met a fault."""
        sql = "SELECT id FROM attempts WHERE state IN ('queued', 'grading', 'failed') ORDER BY id"
        return self._stream([number for (number,) in self.query(sql)])

    def queue_length(self, before: int | None = None) -> int:
        """How many wait or are being graded: in all, or ahead of one attempt."""
        sql = "SELECT count(*) FROM attempts WHERE state IN ('queued', 'grading') AND id < ?"
        return int(self.query(sql, before or 2**62)[0][0])

    def claim(self) -> Attempt | None:
        """Take the oldest queued attempt. No other thread or process gets it."""
        with self.transaction(durable=False) as db:
            rows = db.execute(
                "UPDATE attempts SET state = 'grading' WHERE id = "
                "(SELECT min(id) FROM attempts WHERE state = 'queued') RETURNING id"
            ).fetchall()
            return self.attempt(rows[0][0]) if rows else None

    def reuse(self, attempt: Attempt, key: str, parts: Iterable[str]) -> bool:
        """Give the attempt the result stored under `key`, if that covers `parts`.

        Otherwise it is ungraded until `finish`, since any result that it had is out of date.
        """
        rows = self.query("SELECT parts FROM results WHERE key = ?", key)
        usable = bool(rows) and set(parts) <= set(json.loads(rows[0][0]))
        if usable and (attempt.state, attempt.key) == ("graded", key):
            return True
        with self.transaction(durable=False) as db:
            if usable:
                [(stored,)] = self.query("SELECT result FROM results WHERE key = ?", key)
                self._conclude(db, attempt, key, msgspec.msgpack.decode(stored, type=Result))
            else:
                sql = "UPDATE attempts SET state = 'queued' WHERE id = ? AND state = 'graded'"
                db.execute(sql, (attempt.id,))
        return usable

    def finish(self, attempt: Attempt, key: str, result: Result) -> None:
        """Store a result, unless its authors were forgotten or staff's choice changed meanwhile."""
        fingerprints = [(number, key) for number in fingerprints_of(result)]
        with self.transaction(durable=False) as db:
            if self._conclude(db, attempt, key, result):
                light = msgspec.msgpack.encode(replace(result, extracts={}))
                extracts = msgspec.msgpack.encode(result.extracts)
                row = key, json.dumps(result.parts), json.dumps(result.files), light
                db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", row)
                db.execute("INSERT OR REPLACE INTO extracts VALUES (?, ?)", (key, extracts))
                db.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", fingerprints)

    def fail(self, attempt: Attempt, fault: str) -> None:
        """A fault of ours: the attempt stays ungraded, and is listed with this cause."""
        fault = fault.encode(errors="backslashreplace").decode() or "Unknown fault."
        with self.transaction(durable=False) as db:
            self._conclude(db, attempt, None, None, fault)

    def requeue(self, attempts: Iterable[Attempt]) -> None:
        """Have these judged again, or given the stored result that fits them."""
        with self.transaction() as db:
            for attempt in attempts:
                sql = "UPDATE attempts SET state = 'queued', round = round + 1 WHERE id = ?"
                db.execute(sql, (attempt.id,))
                touch(db, attempt.students)

    def retry_failed(self) -> int:
        """Queue again those that met a fault, and give how many they are."""
        if not self.query("SELECT 1 FROM attempts WHERE state = 'failed' LIMIT 1"):
            return 0
        with self.transaction(durable=False) as db:
            sql = "UPDATE attempts SET state = 'queued' WHERE state = 'failed'"
            return db.execute(sql).rowcount

    def free_claims(self) -> None:
        """Queue again those that were claimed by workers that are gone."""
        with self.transaction(durable=False) as db:
            db.execute("UPDATE attempts SET state = 'queued' WHERE state = 'grading'")

    def _conclude(
        self,
        db: sqlite3.Connection,
        attempt: Attempt,
        key: str | None,
        result: Result | None,
        fault: str = "",
    ) -> bool:
        if not db.execute(
            "UPDATE attempts SET state = ?, key = coalesce(?, key), fault = ? "
            "WHERE id = ? AND round = ?",
            ("graded" if result else "failed", key, fault, attempt.id, attempt.round),
        ).rowcount:
            return False
        # A server may meet one fault every minute for a night: the history notes it once.
        if result or fault != attempt.fault:
            grade = score(self.rubric, result)
            db.execute(
                "INSERT INTO gradings VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (attempt.id, now().isoformat(), key, grade.auto_score, grade.max_score, fault),
            )
        touch(db, attempt.students)
        return True
