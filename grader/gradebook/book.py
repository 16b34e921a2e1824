"""The gradebook of one output folder: opening it, its people, and their grades."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.attempts import AMONG, Attempt, Attempts, batches
from grader.gradebook.partial import doubt_if_partial, judged_attempts
from grader.gradebook.upgrade import needs_upgrade, upgrade
from grader.messages import label
from grader.results import Author, Result, Review, Rubric, msg
from grader.scoring import Decision, Extend, Grade, score
from grader.support.text import fold


class Gradebook(Attempts):
    """Safe to share among threads. Each process opens its own."""

    _lock: BaseFileLock | None = None

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open an existing one, to read or adjust. A grader may be at work on it."""
        book = cls(folder)
        try:
            if not book.path.is_file() or book.is_blank():
                raise UserError(
                    f"There is no gradebook in {folder}: "
                    "give the folder that `grader grade` got as --out."
                )
            book._make_current()
        except BaseException:
            book.close()
            raise
        return book

    @classmethod
    def for_grading(cls, folder: Path, rubric: Rubric) -> Self:
        """Open or create one as its only grader, until it is closed, and store the rubric."""
        book = cls(folder)
        try:
            book._take_lock()
            book._adopt(rubric)
        except BaseException:
            book.close()
            raise
        return book

    def close(self) -> None:
        super().close()
        self._release_lock()

    @property
    def secret(self) -> bytes:
        """Random, made once. It seeds the checks' inputs, and never enters a sandbox."""
        return self.blob("secret") or b""

    def people(self) -> list[Author]:
        """By name."""
        people = [Author(*row) for row in self.query("SELECT id, name FROM people")]
        return sorted(people, key=lambda person: (fold(person.name or person.id), person.id))

    def find(self, student: str) -> Author:
        """The person with this id, or else the only one whose name has these words."""
        if rows := self.query("SELECT id, name FROM people WHERE id = ?", student):
            return Author(*rows[0])
        people, words = self.people(), words_of(student)
        found = (
            [p for p in people if fold(p.id) == fold(student.strip())]
            or [p for p in people if words and words in (words_of(p.name), words_of(p.id))]
            or [p for p in people if words and words <= words_of(p.name or p.id)]
        )
        if len(found) == 1:
            return found[0]
        if not found:
            raise UserError(
                f"There is no student '{student}' in {self.folder}: "
                "give an id or a name from grades.csv."
            )
        listed = ", ".join(map(label, found[:8]))
        raise UserError(f"'{student}' fits {len(found)} students: {listed}. Give the id.")

    def grade(self, student: str, attempt: int | None = None) -> Grade:
        """The grade that counts, or that of one of the student's attempts. `student` is an id."""
        for grade in self._grades([student], attempt):
            return grade
        raise UserError(f"There is no such student or attempt in {self.folder}: '{student}'.")

    def grades(self, students: Iterable[str] | None = None) -> Iterator[Grade]:
        """Everyone's by name, or those of these ids. Only a batch is in memory at a time."""
        ids = [p.id for p in self.people()] if students is None else list(dict.fromkeys(students))
        for batch in batches(ids):
            yield from self._grades(batch)

    def decisions(self, students: Sequence[str]) -> dict[str, list[Decision]]:
        """Those that stand, oldest first."""
        found = defaultdict(list)
        for student, stored in self.query(
            f"SELECT student, decision FROM decisions WHERE student IN {AMONG} "
            "AND undone_at IS NULL ORDER BY number",
            json.dumps(students),
        ):
            found[student].append(msgspec.json.decode(stored, type=Decision))
        return found

    def _grades(self, students: Sequence[str], only: int | None = None) -> Iterator[Grade]:
        wanted = json.dumps(students)
        with self.snapshot():
            rubric = self.rubric
            rows = self.query(f"SELECT id, name, version FROM people WHERE id IN {AMONG}", wanted)
            if only is None:
                pairs = self.query(self._counting(f"student IN {AMONG}"), wanted)
            else:
                sql = (
                    f"SELECT student, attempt FROM authors WHERE student IN {AMONG} AND attempt = ?"
                )
                pairs = self.query(sql, wanted, only)
            attempts = {a.id: a for a in self._load([number for _, number in pairs])}
            keys = json.dumps([a.key for a in attempts.values() if a.state == "graded"])
            results = dict(
                self.query(f"SELECT key, result FROM results WHERE key IN {AMONG}", keys)
            )
            authors = (student for attempt in attempts.values() for student in attempt.students)
            decisions = self.decisions([*students, *authors])
            judged = judged_attempts(self, students)
            doubts = defaultdict(list)
            sql = f"SELECT attempt, student FROM former_ids WHERE attempt IN {AMONG}"
            for number, other in self.query(sql, json.dumps(list(attempts))):
                doubts[number].append(Review(msg("scoring.renamed", other=other)))

        def grade_of(person: Author, attempt: Attempt) -> Grade:
            result = None
            if attempt.state == "graded":
                result = msgspec.msgpack.decode(results[attempt.key], type=Result)
                if earlier := [other for other in judged[person.id] if other.attempt < attempt.id]:
                    findings = result.findings + doubt_if_partial(self, result, earlier)
                    result = replace(result, findings=findings)
            decided = decisions[person.id] + _extension(decisions[s] for s in attempt.students)
            work = attempt.submission
            if attempt.id in doubts:
                work = replace(work, reviews=(*work.reviews, *doubts[attempt.id]))
            own = work, decided, attempt.digest, attempt.fault
            return replace(score(rubric, result, person, *own), attempt=attempt.id)

        candidates = defaultdict(list)
        for student, number in pairs:
            candidates[student].append(attempts[number])
        people = {student: (Author(student, name), version) for student, name, version in rows}
        for person, version in (people[student] for student in students if student in people):
            if candidates[person.id]:
                best = max((grade_of(person, a) for a in candidates[person.id]), key=_rank)
                yield replace(best, version=version)
            elif only is None:
                missing = score(rubric, None, person, decisions=decisions[person.id])
                yield replace(missing, version=version)

    def _make_current(self) -> None:
        """Upgrade a file that an earlier release wrote. Its grader must have stopped."""
        if needs_upgrade(self):
            with FileLock(self.folder / ".upgrade.lock"), ExitStack() as stack:
                if not self._lock and needs_upgrade(self):
                    self._take_lock()
                    stack.callback(self._release_lock)
                upgrade(self)
        self._prepare_file()

    def _release_lock(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None

    def _take_lock(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self.folder / ".grading.lock", timeout=0, thread_local=False)
            self._lock.acquire()
        except Timeout:
            raise UserError(
                f"Another grader is at work in {self.folder}: "
                "wait until it ends, stop it, or use another folder."
            ) from None
        except OSError as error:
            raise UserError(
                f"Cannot write in {self.folder} ({error.strerror}): give another folder as --out."
            ) from None

    def _adopt(self, rubric: Rubric) -> None:
        stored = msgspec.json.encode(rubric)
        if self.is_blank():
            self._prepare_file()
            with self.transaction():
                self._create_tables()
                self.put_blob("secret", secrets.token_bytes(32), personal=False)
                self.put_blob("rubric", stored, personal=False)
        self._make_current()
        with self.transaction() as db:
            self.put_blob("rubric", stored, personal=False)
            # We hold the lock, so whoever claimed these is dead.
            db.execute("UPDATE attempts SET state = 'queued' WHERE state = 'grading'")


def _extension(members: Iterable[list[Decision]]) -> list[Decision]:
    """The longest that a member has. It is often granted before we know the team."""
    granted = ([d.action for d in own if isinstance(d.action, Extend)] for own in members)
    latest = [own[-1] for own in granted if own]
    return [Decision(max(latest, key=lambda extension: extension.due))] if latest else []


def _rank(grade: Grade) -> tuple[bool, float, int]:
    """The best is unknown while any attempt has no result. Of equals, the later counts."""
    return grade.auto_score is None, grade.auto_score or 0.0, grade.attempt


def words_of(name: str) -> frozenset[str]:
    return frozenset("".join(c if c.isalnum() else " " for c in fold(name)).split())
