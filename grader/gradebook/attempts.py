"""Attempts and their files, and the queue that they wait in for a result."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.database import Database
from grader.gradebook.teams import correct_team, replace_group
from grader.results import (
    Author,
    Choice,
    Files,
    Record,
    Result,
    Review,
    Rubric,
    Submission,
    digest_of,
    msg,
)
from grader.scoring import Choose, Decision, in_zone, score

T = TypeVar("T")

AttemptState = Literal["queued", "grading", "graded", "failed"]
BATCH = 100
AMONG = "(SELECT value FROM json_each(?))"
"""For `IN`: its one parameter is a list as JSON."""
OLDER = Review(msg("scoring.older"))


class Attempt(Record, frozen=True):
    id: int
    submission: Submission
    digest: str
    """`digest_of` its files."""
    received: datetime
    state: AttemptState
    choice: Choice
    fault: str
    key: str | None
    """Of its latest result, which only counts in the state `graded`."""
    round: int
    """Goes up when staff ask for it to be judged again, which outdates a judging under way."""

    @property
    def students(self) -> list[str]:
        return [author.id for author in self.submission.authors]


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def now() -> datetime:
    return datetime.now(UTC)


def touch(db: sqlite3.Connection, students: Iterable[str]) -> None:
    """Note that these students' grades may have changed."""
    db.executemany("UPDATE people SET version = version + 1 WHERE id = ?", zip(students))


class Attempts(Database):
    _rubric: tuple[bytes, Rubric] | None = None

    @property
    def rubric(self) -> Rubric:
        """As of the latest run, which may be another process's."""
        stored = self.blob("rubric") or b""
        if self._rubric is None or self._rubric[0] != stored:
            self._rubric = stored, msgspec.json.decode(stored, type=Rubric)
        return self._rubric[1]

    def enrol(self, people: Iterable[Author]) -> None:
        """Give each a row, even with nothing handed in. An empty name does not erase one."""
        with self.transaction() as db:
            db.executemany(
                "INSERT INTO people (id, name) VALUES (?, ?) ON CONFLICT (id) DO UPDATE "
                "SET name = excluded.name WHERE excluded.name NOT IN ('', name)",
                ((person.id, person.name) for person in people),
            )

    def withdraw(self, students: Iterable[str]) -> None:
        """Take back their rows, unless there is a hand-in, a decision or a delivery to keep."""
        with self.transaction() as db:
            db.execute(
                f"DELETE FROM people WHERE id IN {AMONG} AND id NOT IN ("
                "SELECT student FROM authors UNION SELECT student FROM decisions "
                "UNION SELECT student FROM deliveries)",
                (json.dumps(list(students)),),
            )

    def add(self, submission: Submission, files: Files) -> Attempt:
        """Store and queue an upload. If it is its authors' latest already, that one is given."""
        team = list(dict.fromkeys(author.id for author in submission.authors))
        if not team or not all(team):
            raise UserError("A hand-in needs an author with an id.")
        digest = digest_of(files)
        with self.transaction() as db:
            self.enrol(submission.authors)
            self._replace_group(db, submission)
            latest = [self._latest_id(student) for student in team]
            held = self._load(latest) if any(latest) else []
            alike = [attempt for attempt in held if attempt.digest == digest]
            if held and len(set(latest)) == 1 and set(held[0].students) == set(team):
                if alike:
                    return self._describe_again(db, held[0], submission)
                if self._may_precede(held[0], submission, digest):
                    submission = replace(submission, reviews=(*submission.reviews, OLDER))
            for earlier in alike:
                correct_team(db, earlier.id, digest, earlier.students, team)
                touch(db, earlier.students)
            if alike:
                submission = self._no_later(alike[0], submission)
            _store_files(db, digest, files)
            [(number,)] = db.execute(
                "INSERT INTO attempts (digest, submission, received) VALUES (?, ?, ?) RETURNING id",
                (digest, describe(submission), now().isoformat()),
            ).fetchall()
            db.executemany(
                "INSERT INTO authors VALUES (?, ?, ?)",
                ((student, number, position) for position, student in enumerate(team)),
            )
            touch(db, team)
            return self._load([number])[0]

    def drop_placeholders(self, students: Sequence[str], file: str) -> None:
        """Remove the attempts that hold this file, if these students are all of their authors."""
        team = json.dumps(students)
        with self.transaction(durable=False) as db:
            db.execute(
                "DELETE FROM attempts WHERE id IN (SELECT attempt FROM authors "
                "JOIN attempts ON id = attempt JOIN files USING (digest) "
                f"WHERE student IN {AMONG} AND name = ?) AND NOT EXISTS "
                f"(SELECT 1 FROM authors WHERE attempt = id AND student NOT IN {AMONG})",
                (team, file.encode(), team),
            )

    def describe_again(self, attempt: Attempt, submission: Submission) -> None:
        """Take in what an LMS now says of an attempt, such as an extension."""
        with self.transaction(durable=False) as db:
            self._describe_again(db, attempt, submission)

    def attempt(self, number: int) -> Attempt | None:
        return next(iter(self._load([number])), None)

    def attempts_of(self, student: str) -> list[Attempt]:
        """Oldest first."""
        rows = self.query("SELECT attempt FROM authors WHERE student = ?", student)
        return self._load([number for (number,) in rows])

    def current_attempts(self) -> Iterator[Attempt]:
        """Each attempt that may count: everyone's latest, or all when the best is kept."""
        return self._stream(f"SELECT DISTINCT attempt FROM ({self._counting()}) ORDER BY attempt")

    def pending(self) -> Iterator[Attempt]:
        """Those with no result yet, oldest first, including those that met a fault."""
        return self._stream(
            "SELECT id FROM attempts WHERE state IN ('queued', 'grading', 'failed') ORDER BY id"
        )

    def queue_length(self, before: int | None = None) -> int:
        """How many wait or are being graded: in all, or ahead of one attempt."""
        sql = "SELECT count(*) FROM attempts WHERE state IN ('queued', 'grading') AND id < ?"
        return int(self.query(sql, before or 2**62)[0][0])

    def files(self, attempt: Attempt) -> Files:
        """The upload as it came."""
        sql = "SELECT name, data FROM files JOIN contents USING (hash) WHERE digest = ?"
        rows = self.query(sql, attempt.digest)
        return {name.decode(errors="surrogatepass"): data for name, data in rows}

    def files_seen(self, attempt: Attempt) -> tuple[str, ...]:
        """The names of its files once unpacked, if it has ever been judged."""
        rows = self.query("SELECT files FROM results WHERE key = ?", attempt.key)
        return tuple(json.loads(rows[0][0])) if rows else ()

    def extracts(self, attempt: Attempt) -> dict[str, dict[str, str]]:
        rows = self.query("SELECT extracts FROM extracts WHERE key = ?", attempt.key)
        return msgspec.msgpack.decode(rows[0][0], type=dict[str, dict[str, str]]) if rows else {}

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
        with self.transaction(durable=False) as db:
            if self._conclude(db, attempt, key, result):
                light = msgspec.msgpack.encode(replace(result, extracts={}))
                extracts = msgspec.msgpack.encode(result.extracts)
                row = key, json.dumps(result.parts), json.dumps(result.files), light
                db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", row)
                db.execute("INSERT OR REPLACE INTO extracts VALUES (?, ?)", (key, extracts))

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
        with self.transaction(durable=False) as db:
            sql = "UPDATE attempts SET state = 'queued' WHERE state = 'failed'"
            return db.execute(sql).rowcount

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

    def _describe_again(
        self, db: sqlite3.Connection, attempt: Attempt, submission: Submission
    ) -> Attempt:
        submission = self._no_later(attempt, submission)
        if OLDER in attempt.submission.reviews and OLDER not in submission.reviews:
            submission = replace(submission, reviews=(*submission.reviews, OLDER))
        if describe(submission) == describe(attempt.submission):
            return attempt
        sql = "UPDATE attempts SET submission = ? WHERE id = ?"
        db.execute(sql, (describe(submission), attempt.id))
        touch(db, attempt.students)
        return self._load([attempt.id])[0]

    def _no_later(self, held: Attempt, submission: Submission) -> Submission:
        """A newer roster may correct the time, but never makes late what we already held."""
        known, time = held.submission.time, submission.time
        if (
            known
            and time != known
            and (not time or in_zone(self.rubric.settings.lateness, time) > held.received)
        ):
            return replace(submission, time=known)
        return submission

    def _may_precede(self, held: Attempt, submission: Submission, digest: str) -> bool:
        """As when an earlier download is graded again after a later one."""
        known, time, lateness = held.submission.time, submission.time, self.rubric.settings.lateness
        if known and time and time != known:
            return in_zone(lateness, time) < in_zone(lateness, known)
        # In a folder of their own, staff who put a file back mean it.
        earlier = self.attempts_of(held.students[0]) if submission.origin.lms else ()
        return any(attempt.digest == digest for attempt in earlier)

    def _replace_group(self, db: sqlite3.Connection, submission: Submission) -> None:
        """With no roster, an LMS's group stood for its members."""
        origin, members = submission.origin, [author.id for author in submission.authors]
        group = origin.number
        if group is None or (group in members and not origin.group):
            return
        # Groups and people are numbered apart, so a student may have this id too.
        for attempt in self.attempts_of(group):
            held = attempt.submission.origin
            same_folder = (held.number, held.prefix) == (group, origin.prefix)
            if same_folder and attempt.students == [group]:
                stand_in = Author(group, held.name)
                replace_group(db, stand_in, attempt.id, attempt.digest, members)
                touch(db, (group, *members))

    def _counting(self, condition: str = "1") -> str:
        """A query for each student and the attempts that may count for them."""
        if self.rubric.settings.policy.keep == "best":
            return f"SELECT student, attempt FROM authors WHERE {condition}"
        latest = "SELECT student, max(attempt) AS attempt FROM authors"
        return f"{latest} WHERE {condition} GROUP BY student"

    def _latest_id(self, student: str) -> int:
        return self.query("SELECT max(attempt) FROM authors WHERE student = ?", student)[0][0] or 0

    def _stream(self, sql: str) -> Iterator[Attempt]:
        for batch in batches([number for (number,) in self.query(sql)]):
            yield from self._load(batch)

    def _load(self, numbers: Sequence[int]) -> list[Attempt]:
        wanted = (json.dumps(numbers),)
        authors = defaultdict(list)
        choices = {}
        with self.snapshot() as db:
            for number, student, name in db.execute(
                "SELECT attempt, id, name FROM authors JOIN people ON id = student "
                f"WHERE attempt IN {AMONG} ORDER BY attempt, position",
                wanted,
            ):
                authors[number].append(Author(student, name))
            for number, digest, stored, holders in db.execute(
                "SELECT attempt, digest, decision, count(*) FROM authors "
                "JOIN attempts ON id = attempt JOIN decisions USING (student) "
                f"WHERE attempt IN {AMONG} AND undone_at IS NULL "
                "GROUP BY attempt, number ORDER BY number",
                wanted,
            ):
                made = msgspec.json.decode(stored, type=Decision)
                # One made for other files must be everyone's, or a partner's grade changes unseen.
                applies = made.digest == digest or holders == len(authors[number])
                if isinstance(made.action, Choose) and applies:
                    choices[number] = made.action.choice
            rows = db.execute(
                "SELECT id, submission, digest, received, state, fault, key, round FROM attempts "
                f"WHERE id IN {AMONG} ORDER BY id",
                wanted,
            ).fetchall()
        return [
            Attempt(
                number,
                replace(
                    msgspec.json.decode(text, type=Submission),
                    authors=tuple(authors[number]),
                ),
                digest,
                datetime.fromisoformat(received),
                state,
                choices.get(number, Choice()),
                *rest,
            )
            for number, text, digest, received, state, *rest in rows
        ]


def describe(submission: Submission) -> bytes:
    """As stored. JSON keeps a time's offset; authors have a table, so that one can be erased."""
    return msgspec.json.encode(replace(submission, authors=()), order="sorted")


def _store_files(db: sqlite3.Connection, digest: str, files: Files) -> None:
    for name, data in files.items():
        content = hashlib.sha256(data).digest()
        db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (content, data))
        row = digest, name.encode(errors="surrogatepass"), content
        db.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", row)
