"""Reads attempts and their files, and says which of a student's attempts count."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec.structs import replace

from grader.gradebook.decisions import Decisions
from grader.gradebook.statements import AMONG, batches
from grader.results import Author, Choice, Files, Record, Rubric, Submission, digest_of
from grader.scoring import Choose, Decision, Replace, UseAttempt

AttemptState = Literal["queued", "grading", "graded", "failed"]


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
    uploader: str | None
    """Who sent it to the server. None for one that was read from a folder or an LMS."""
    graded_digest: str
    """Of the files that are graded: its own, or those that staff have put in their place."""

    @property
    def students(self) -> list[str]:
        return [author.id for author in self.submission.authors]


class Attempts(Decisions):
    _rubric: tuple[bytes, Rubric] | None = None

    @property
    def rubric(self) -> Rubric:
        """As of the latest run, which may be another process's."""
        stored = self.blob("rubric") or b""
        if self._rubric is None or self._rubric[0] != stored:
            self._rubric = stored, msgspec.json.decode(stored, type=Rubric)
        return self._rubric[1]

    def attempt(self, number: int) -> Attempt | None:
        return next(iter(self._load([number])), None)

    def attempt_ids(self, students: Sequence[str]) -> dict[str, list[int]]:
        """Each student's attempts, the latest last. It may be one that a new partner made."""
        found = defaultdict(list)
        sql = f"SELECT student, attempt FROM authors WHERE student IN {AMONG} ORDER BY place"
        for student, number in self.query(sql, json.dumps(students)):
            found[student].append(number)
        return found

    def attempts_of(self, student: str) -> list[Attempt]:
        """One student's attempts, the latest last."""
        with self.snapshot():
            return self._load(self.attempt_ids([student])[student])

    def current_attempts(self, students: Sequence[str] | None = None) -> Iterator[Attempt]:
        """Each attempt that may count for these students, or for anyone, oldest first."""
        ids = [person.id for person in self.people()] if students is None else students
        numbers: set[int] = set()
        for batch in batches(ids):
            numbers.update(*self._counting(self.attempt_ids(batch), self.decisions(batch)).values())
        return self._stream(sorted(numbers))

    def files(self, attempt: Attempt) -> Files:
        """The upload as it came, unless staff have replaced it."""
        sql = "SELECT name, data FROM files JOIN contents USING (hash) WHERE digest = ?"
        rows = self.query(sql, attempt.graded_digest)
        return {name.decode(errors="surrogatepass"): data for name, data in rows}

    def store_files(self, files: Files) -> str:
        """Store files, each content once, and give their digest."""
        digest = digest_of(files)
        with self.transaction() as db:
            for name, data in files.items():
                content = hashlib.sha256(data).digest()
                db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (content, data))
                row = digest, name.encode(errors="surrogatepass"), content
                db.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", row)
        return digest

    def file_names(self, attempt: Attempt) -> list[str]:
        """The names in `files`."""
        rows = self.query("SELECT name FROM files WHERE digest = ?", attempt.graded_digest)
        return [name.decode(errors="replace") for (name,) in rows]

    def files_seen(self, attempt: Attempt) -> tuple[str, ...]:
        """The names of its files once unpacked, if it has ever been judged."""
        rows = self.query("SELECT files FROM results WHERE key = ?", attempt.key)
        return tuple(json.loads(rows[0][0])) if rows else ()

    def extracts(self, attempt: Attempt) -> dict[str, dict[str, str]]:
        rows = self.query("SELECT extracts FROM extracts WHERE key = ?", attempt.key)
        return msgspec.msgpack.decode(rows[0][0], type=dict[str, dict[str, str]]) if rows else {}

    def _counting(
        self, own: Mapping[str, list[int]], decisions: Mapping[str, list[Decision]]
    ) -> dict[str, list[int]]:
        """Each student's attempt that staff chose, else their last, or all to find the best."""
        keep_all = self.rubric.settings.policy.keep == "best"
        counting = {}
        for student, numbers in own.items():
            chosen = [
                made.action.attempt
                for made in decisions.get(student, ())
                if isinstance(made.action, UseAttempt)
                and [made.action.latest] == numbers[-1:]
                and made.action.attempt in numbers
            ]
            counting[student] = chosen[-1:] or (numbers if keep_all else numbers[-1:])
        return counting

    def _stream(self, numbers: Sequence[int]) -> Iterator[Attempt]:
        for batch in batches(numbers):
            yield from self._load(batch)

    def _load(self, numbers: Sequence[int]) -> list[Attempt]:
        """Those of these attempts that exist, in the order given."""
        wanted = (json.dumps(numbers),)
        authors = defaultdict(list)
        choices, replaced = {}, {}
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
                if isinstance(made.action, Replace) and made.digest == digest:
                    replaced[number] = made.action.files
            rows = db.execute(
                "SELECT id, submission, digest, received, state, fault, key, round, uploader "
                f"FROM attempts WHERE id IN {AMONG}",
                wanted,
            ).fetchall()
        found = {
            number: Attempt(
                number,
                replace(
                    msgspec.json.decode(text, type=Submission),
                    authors=tuple(authors[number]),
                ),
                digest,
                datetime.fromisoformat(received),
                state,
                choices.get(number, Choice()),
                fault,
                key,
                turn,
                uploader,
                replaced.get(number, digest),
            )
            for number, text, digest, received, state, fault, key, turn, uploader in rows
        }
        return [found[number] for number in dict.fromkeys(numbers) if number in found]


def describe(submission: Submission) -> bytes:
    """A submission as it is stored. Its authors have a table, so that one can be erased."""
    return msgspec.json.encode(replace(submission, authors=()), order="sorted")
