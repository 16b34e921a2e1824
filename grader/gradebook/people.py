"""The people of a gradebook, the teams that they are in, and those who were forgotten."""

import hmac
import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

import msgspec

from grader.errors import UserError
from grader.gradebook.database import Database
from grader.gradebook.statements import AMONG
from grader.messages import label, msg
from grader.results import Author
from grader.support.text import fold

CLASS_DECISIONS = "class decisions"


class Forgotten(UserError):
    """Someone who was erased would have been stored again."""


def words_of(name: str) -> frozenset[str]:
    return frozenset("".join(c if c.isalnum() else " " for c in fold(name)).split())


def touch(db: sqlite3.Connection, students: Iterable[str]) -> None:
    """Note that these students' grades may have changed."""
    db.executemany("UPDATE people SET version = version + 1 WHERE id = ?", zip(students))


class People(Database):
    @property
    def secret(self) -> bytes:
        """Random, made once. It seeds the checks' inputs, and never enters a sandbox."""
        return self.blob("secret") or b""

    def people(self) -> list[Author]:
        """Everyone, by name."""
        people = [Author(*row) for row in self.query("SELECT id, name FROM people")]
        return sorted(people, key=lambda person: (fold(person.name or person.id), person.id))

    def other_ids(self, student: str) -> tuple[str, ...]:
        """The logins and addresses under which an LMS may list someone. Only a course has any."""
        return ()

    def versions(self) -> dict[Author, int]:
        """For each person, a number that goes up whenever their grade may have changed."""
        rows = self.query("SELECT id, name, version FROM people")
        return {Author(student, name): version for student, name, version in rows}

    def find(self, student: str, among: Container[str] | None = None) -> Author:
        """The person with this id, or else the only one whose name has these words.

        With `among`, people with other ids are as if they did not exist.
        """
        rows = self.query("SELECT id, name FROM people WHERE id = ?", student)
        if rows and (among is None or student in among):
            return Author(*rows[0])
        people = [person for person in self.people() if among is None or person.id in among]
        words = words_of(student)
        found = (
            [p for p in people if fold(p.id) == fold(student.strip())]
            or [p for p in people if words and words in (words_of(p.name), words_of(p.id))]
            or [p for p in people if words and words <= words_of(p.name or p.id)]
        )
        if len(found) == 1:
            return found[0]
        if not found:
            raise UserError(msg("gradebook.no-such-student", student=student, folder=self.folder))
        listed = ", ".join(map(label, found[:8]))
        raise UserError(
            msg("gradebook.several-students", student=student, count=len(found), listed=listed)
        )

    def enrol(self, people: Iterable[Author]) -> None:
        """Give each a row, even with nothing handed in. An empty name does not erase one."""
        rows = [(person.id, person.name) for person in people]
        with self.transaction() as db:
            if erased := self.forgotten(student for student, _ in rows):
                raise Forgotten(msg("gradebook.erased", erased=min(erased), folder=self.folder))
            db.executemany(
                "INSERT INTO people (id, name) VALUES (?, ?) ON CONFLICT (id) DO UPDATE "
                "SET name = excluded.name WHERE excluded.name NOT IN ('', name)",
                rows,
            )
            for number in self.class_decisions():
                db.executemany(
                    "INSERT OR IGNORE INTO decisions (number, student, decision) "
                    "SELECT number, ?, decision FROM decisions WHERE number = ? LIMIT 1",
                    ((student, number) for student, _ in rows),
                )

    def class_decisions(self) -> list[int]:
        """The numbers of the decisions that are for everyone, those who are yet to come too."""
        return list(json.loads(self.blob(CLASS_DECISIONS) or b"[]"))

    def set_class_decisions(self, numbers: Sequence[int]) -> None:
        self.put_blob(CLASS_DECISIONS, json.dumps(numbers).encode(), personal=False)

    def withdraw(self, students: Iterable[str]) -> None:
        """Take back their rows, unless there is a hand-in, a decision or a delivery to keep."""
        with self.transaction() as db:
            db.execute(
                f"DELETE FROM people WHERE id IN {AMONG} AND id NOT IN ("
                "SELECT student FROM authors UNION SELECT student FROM deliveries "
                f"UNION SELECT student FROM decisions WHERE number NOT IN {AMONG})",
                (json.dumps(list(students)), json.dumps(self.class_decisions())),
            )

    def teams(self, students: Sequence[str]) -> dict[str, list[str]]:
        """The members of each one's team, as last known. Those with none known are left out."""
        found = defaultdict(list)
        for student, member in self.query(
            "SELECT own.id, other.id FROM people AS own JOIN people AS other USING (team) "
            f"WHERE own.id IN {AMONG} ORDER BY other.id",
            json.dumps(students),
        ):
            found[student].append(member)
        return dict(found)

    def has_forgotten(self) -> bool:
        return bool(self.query("SELECT 1 FROM forgotten LIMIT 1"))

    def forgotten(self, students: Iterable[str]) -> set[str]:
        """Which of these ids were erased."""
        marks = {mark for (mark,) in self.query("SELECT id_mark FROM forgotten")}
        return {s for s in students if self._id_mark(s) in marks} if marks else set()

    def forgotten_names(self, names: Iterable[str]) -> set[str]:
        """Which of these names were erased, whatever the order of their words."""
        marks = {mark for (mark,) in self.query("SELECT name_mark FROM forgotten")}
        return {n for n in names if n and self._name_mark(n) in marks} if marks else set()

    def note_former_id(self, old: str, new: str) -> None:
        """Remember an id that this person has had, so that `keep_out` covers it too."""
        marks = [*self._former_marks(new), *self._former_marks(old), self._id_mark(old)]
        self.put_blob(self._former_key(new), msgspec.msgpack.encode(marks), personal=False)

    def keep_out(self, person: Author) -> None:
        """Remember that this person was erased, by marks from which neither id nor name is read."""
        name = self._name_mark(person.name or person.id)
        with self.transaction() as db:
            marks = self._id_mark(person.id), *self._former_marks(person.id)
            sql = "INSERT OR REPLACE INTO forgotten VALUES (?, ?)"
            db.executemany(sql, ((mark, name) for mark in marks))

    def allow_again(self, student: str) -> bool:
        """Stop keeping out the person with this id or whole name. Gives whether there was one."""
        with self.transaction() as db:
            return bool(
                db.execute(
                    "DELETE FROM forgotten WHERE name_mark IN "
                    "(SELECT name_mark FROM forgotten WHERE id_mark = ? OR name_mark = ?)",
                    (self._id_mark(student), self._name_mark(student)),
                ).rowcount
            )

    def _former_key(self, student: str) -> str:
        return f"former ids {self._id_mark(student).hex()}"

    def _former_marks(self, student: str) -> list[bytes]:
        stored = self.blob(self._former_key(student))
        return msgspec.msgpack.decode(stored, type=list[bytes]) if stored else []

    def _id_mark(self, student: str) -> bytes:
        return hmac.digest(self.secret, f"forgotten {student}".encode(errors="replace"), "sha256")

    def _name_mark(self, name: str) -> bytes:
        return self._id_mark(" ".join(["name", *sorted(words_of(name))]))
