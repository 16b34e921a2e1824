"""Grades a gradebook's attempts on the workers. The coordinator is the gradebook's one writer."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import msgspec
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.documents import given_by, read_documents
from grader.errors import GraderFault, UserError
from grader.gradebook import Attempt, Gradebook
from grader.intake import Entry
from grader.judge.suite import load_suite
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import UNREAD, Job
from grader.pipeline.processes import describe_fault
from grader.pipeline.workers import Workers
from grader.results import Files, Result
from grader.settings import Language


def open_gradebook(
    assignment: Assignment,
    folder: Path,
    language: Language | None = None,
    handouts: Files | None = None,
) -> Gradebook:
    """Take the folder for grading. A language or handouts given once hold for later runs."""
    rubric = rubric_of(assignment, load_suite(assignment))
    if handouts:
        read_documents({}, handouts)  # one that is unreadable is refused now, not for each student
    with suppress(UserError), Gradebook.open(folder) as earlier:
        language = language or cast(Language, (earlier.blob("language") or b"").decode())
    settings = replace(rubric.settings, language=language or rubric.settings.language)
    book = Gradebook.for_grading(folder, replace(rubric, settings=settings))
    book.put_blob("language", language.encode() if language else None, personal=False)
    if handouts:
        book.put_blob("own handouts", msgspec.msgpack.encode(dict(handouts)), personal=False)
    given = {**given_by(assignment), **_own_handouts(book)}
    book.put_blob("handouts", msgspec.msgpack.encode(given), personal=False)
    return book


def _own_handouts(book: Gradebook) -> Files:
    stored = book.blob("own handouts")
    return msgspec.msgpack.decode(stored, type=dict[str, bytes]) if stored else {}


@dataclass
class Tally:
    judged: int = 0
    reused: int = 0
    faults: int = 0


class Classroom:
    def __init__(self, book: Gradebook, workers: Workers) -> None:
        self.book = book
        self.workers = workers
        self.tally = Tally()
        self._handouts = _own_handouts(book)
        self._parts = book.rubric.settings.judged_parts

    def grade(
        self,
        attempts: Iterable[Attempt],
        done: Callable[[Attempt, bool], None] = lambda *_: None,
        afresh: bool = False,
    ) -> None:
        """Give each a result or a fault. Identical hand-ins are judged once.

        `done` is told of each attempt, and whether it was judged just now.
        """
        twins: dict[str, list[Attempt]] = {}

        def jobs() -> Iterator[tuple[str, Job]]:
            for attempt in attempts:
                key = self.key(attempt)
                if not afresh and self.reuse(attempt):
                    done(attempt, False)
                elif key in twins:
                    twins[key].append(attempt)
                else:
                    twins[key] = [attempt]
                    yield key, self.job(attempt)

        for key, future in self.workers.run(jobs()):
            for attempt in twins.pop(key):
                self.record(attempt, future)
                done(attempt, True)

    def take_in(self, entries: Iterable[Entry]) -> Iterator[Attempt]:
        """Store each upload as it is reached. One that cannot be read is listed as ungraded."""
        for entry in entries:
            try:
                files = entry.read()
            except GraderFault as fault:
                files = {UNREAD: str(fault).encode(errors="backslashreplace")}
            with self.book.transaction(durable=False):
                attempt = self.book.add(entry.submission, files)
            yield attempt

    def key(self, attempt: Attempt) -> str:
        return self.workers.setup.key(attempt.digest, attempt.choice, self._handouts)

    def reuse(self, attempt: Attempt) -> bool:
        """Whether a stored result fits it, which it then has."""
        found = self.book.reuse(attempt, self.key(attempt), self._parts)
        self.tally.reused += found
        return found

    def job(self, attempt: Attempt) -> Job:
        files = self.book.files(attempt)
        return Job(files, self.book.secret, self._parts, attempt.choice, self._handouts)

    def record(self, attempt: Attempt, ended: Future[Result]) -> None:
        """Store a job's result or fault. A mistake in the assignment stops the run."""
        error = ended.exception()
        if isinstance(error, UserError):
            raise error
        if error:
            self.book.fail(attempt, describe_fault(error))
            self.tally.faults += 1
        else:
            self.book.finish(attempt, self.key(attempt), ended.result())
            self.tally.judged += 1
