"""Stores staff's decisions: a row for each person for whom one was made, and none overwritten.

`grader.marking` has the rules of what may be decided, and for whom.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing

import msgspec
from msgspec.structs import replace

from grader.gradebook.people import People, touch
from grader.gradebook.statements import AMONG, now
from grader.scoring import Decision, Item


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

    def store_decision(self, decision: Decision, students: Sequence[str]) -> int:
        """Store one decision for these students, and give its number."""
        with self.transaction() as db:
            [(number,)] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM decisions")
            db.executemany(
                "INSERT INTO decisions (number, student, decision) VALUES (?, ?, ?)",
                ((number, student, msgspec.json.encode(decision)) for student in students),
            )
            touch(db, students)
            return int(number)

    def strike_decision(self, number: int, students: Sequence[str], by: str) -> None:
        """Mark a decision as undone for these students. It stays in their history."""
        with self.transaction() as db:
            db.execute(
                "UPDATE decisions SET undone_by = ?, undone_at = ? "
                f"WHERE number = ? AND undone_at IS NULL AND student IN {AMONG}",
                (by, now().isoformat(), number, json.dumps(students)),
            )
            touch(db, students)

    def last_made_by(self, marker: str, among: Collection[str]) -> list[tuple[str, Decision]]:
        """A marker's last decisions that stand, made at one moment, each with its student."""
        found: list[tuple[str, Decision]] = []
        sql = (
            "SELECT student, number, decision FROM decisions WHERE undone_at IS NULL "
            "AND json_extract(CAST(decision AS TEXT), '$.by') = ? ORDER BY number DESC"
        )
        with self.snapshot() as db, closing(db.execute(sql, (marker,))) as rows:
            for student, number, stored in rows:
                made = msgspec.json.decode(stored, type=Decision)
                if student in among:
                    if found and made.at != found[0][1].at:
                        break
                    found.append((student, replace(made, number=number)))
        return found[::-1]

    def item_revisions(self) -> list[Item]:
        """Every state that staff's own items have had, oldest first."""
        rows = self.query("SELECT item FROM rubric_items ORDER BY id")
        return [msgspec.json.decode(stored, type=Item) for (stored,) in rows]

    def items(self) -> dict[int, Item]:
        """Staff's own items as they stand, by number."""
        return {item.number: item for item in self.item_revisions()}

    def store_item(self, item: Item) -> None:
        """Store a new item, or a new state of one, which may change the grade of all who had it."""
        with self.transaction() as db:
            row = item.number, msgspec.json.encode(item)
            db.execute("INSERT INTO rubric_items (number, item) VALUES (?, ?)", row)
            if item.revision:
                holders = self.query(
                    "SELECT DISTINCT student FROM decisions WHERE undone_at IS NULL "
                    "AND json_extract(CAST(decision AS TEXT), '$.action.item') = ?",
                    item.number,
                )
                touch(db, (student for (student,) in holders))
