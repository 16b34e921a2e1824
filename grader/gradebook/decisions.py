"""Stores staff's decisions: a row for each person for whom one was made, and none overwritten.

`grader.marking` has the rules of what may be decided, and for whom.
"""

import json
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from grader.gradebook.people import People, touch
from grader.gradebook.statements import AMONG, now
from grader.scoring import Decision


class Decisions(People):
    def decisions(self, students: Sequence[str]) -> dict[str, list[Decision]]:
        """Those that stand for each student, oldest first."""
        found = defaultdict(list)
        for student, number, stored in self.query(
            f"SELECT student, number, decision FROM decisions WHERE student IN {AMONG} "
            "AND undone_at IS NULL ORDER BY number",
            json.dumps(students),
        ):
            decision = msgspec.json.decode(stored, type=Decision)
            found[student].append(replace(decision, number=number))
        return found

    def decision_numbers(self, students: Sequence[str]) -> dict[str, set[int]]:
        """The decisions that were ever made for each student, undone or not."""
        found = defaultdict(set)
        sql = f"SELECT student, number FROM decisions WHERE student IN {AMONG}"
        for student, number in self.query(sql, json.dumps(students)):
            found[student].add(number)
        return found

    def store_decision(self, decision: Decision, students: Sequence[str]) -> None:
        """Store one decision for these students, under the next number."""
        with self.transaction() as db:
            [(number,)] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM decisions")
            db.executemany(
                "INSERT INTO decisions (number, student, decision) VALUES (?, ?, ?)",
                ((number, student, msgspec.json.encode(decision)) for student in students),
            )
            touch(db, students)

    def strike_decision(self, number: int, students: Sequence[str], by: str) -> None:
        """Mark a decision as undone for these students. It stays in their history."""
        with self.transaction() as db:
            db.execute(
                "UPDATE decisions SET undone_by = ?, undone_at = ? "
                f"WHERE number = ? AND undone_at IS NULL AND student IN {AMONG}",
                (by, now().isoformat(), number, json.dumps(students)),
            )
            touch(db, students)
