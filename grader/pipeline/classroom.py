"""Grades a gradebook's attempts on the workers. The coordinator is the gradebook's one writer."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import msgspec
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.errors import GraderFault, UserError
from grader.gradebook import Attempt, Gradebook
from grader.intake import Entry
from grader.judge.suite import load_suite
from grader.outputs import refuse_to_overwrite
from grader.pipeline import same_assignment
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import UNREAD, Job
from grader.pipeline.processes import describe_fault
from grader.pipeline.terms import note_own_terms, terms_of, with_terms
from grader.pipeline.workers import Workers
from grader.results import Files, Result
from grader.sandbox import NoSandbox
from grader.settings import Language

FAILED_STARTS = 2
"""After so many sandboxes in a row that do not start, the engine is taken to be down."""
PAUSE_SECONDS = 3.0
"""What such an engine is given to come back."""


def open_gradebook(
    assignment: Assignment,
    folder: Path,
    language: Language | None = None,
    handouts: Files | None = None,
) -> Gradebook:
    """Take the folder for grading. A language or handouts given once hold for later runs."""
    refuse_to_overwrite(folder)
    rubric = rubric_of(assignment, load_suite(assignment))
    if handouts:
        from grader.documents import read_documents

        read_documents({}, handouts)  # one that is unreadable is refused now, not for each student
    with ExitStack() as stack:
        earlier = terms = None
        with suppress(UserError):  # there is none yet
            earlier = stack.enter_context(Gradebook.open(folder))
        if earlier:
            terms = terms_of(earlier)
            same_assignment.refuse_another(earlier, assignment)
            language = language or cast(Language, (earlier.blob("language") or b"").decode())
    settings = with_terms(rubric.settings, terms)
    settings = replace(settings, language=language or settings.language)
    book = Gradebook.for_grading(folder, replace(rubric, settings=settings))
    same_assignment.remember(book, assignment)
    note_own_terms(book, rubric.settings)
    book.put_blob("language", language.encode() if language else None, personal=False)
    if handouts:
        book.put_blob("own handouts", msgspec.msgpack.encode(dict(handouts)), personal=False)
    given = {**assignment.given, **_own_handouts(book)}
    book.put_blob("handouts", msgspec.msgpack.encode(given), personal=False)
    return book


def _own_handouts(book: Gradebook) -> Files:
    stored = book.blob("own handouts")
    return msgspec.msgpack.decode(stored, type=dict[str, bytes]) if stored else {}


@contextmanager
def failing_alone(attempt: Attempt, fail: Callable[[Attempt, Exception], None]) -> Iterator[None]:
    """A bug that one hand-in meets must not stop the others, on this run and every later one."""
    try:
        yield
    except (GraderFault, UserError):  # the gradebook's own, which any other would meet
        raise
    except Exception as error:
        fail(attempt, error)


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
        """Give each a result or a fault. A fault may pass, so it is first tried once more.

        `done` is told of each attempt, and whether it was judged just now.
        """

        def unjudged() -> Iterator[Attempt]:
            for attempt in attempts:
                if not afresh and self.reuse(attempt):
                    done(attempt, False)
                else:
                    yield attempt

        def settle(attempt: Attempt, ended: Future[Result]) -> None:
            self.record(attempt, ended)
            done(attempt, True)

        waiting: Iterable[Attempt] = unjudged()
        faulted: set[int] = set()
        paused = False
        while waiting:
            again, unstarted, judged = [], [], self.tally.judged
            for attempt, ended in self._judge(waiting):
                error = ended.exception()
                if isinstance(error, NoSandbox):
                    unstarted.append((attempt, ended))
                elif error and not isinstance(error, UserError) and attempt.id not in faulted:
                    faulted.add(attempt.id)
                    again.append(attempt)
                else:
                    settle(attempt, ended)
            # Their code has not run. We go on while a pause brings the engine back, which only
            # the whole round can tell.
            paused = bool(unstarted) and (not paused or self.tally.judged > judged)
            if paused:
                again += [attempt for attempt, _ in unstarted]
                time.sleep(PAUSE_SECONDS)
            else:
                for attempt, ended in unstarted:
                    settle(attempt, ended)
            waiting = again

    def _judge(self, attempts: Iterable[Attempt]) -> Iterator[tuple[Attempt, Future[Result]]]:
        """Identical hand-ins are judged once. Once the engine is down, the rest share its fault."""
        left = iter(attempts)
        twins: dict[str, list[Attempt]] = {}
        failed_starts: list[Future[Result]] = []

        def jobs() -> Iterator[tuple[str, Job]]:
            while len(failed_starts) < FAILED_STARTS and (attempt := next(left, None)):
                key = self.key(attempt)
                twins.setdefault(key, []).append(attempt)
                if len(twins[key]) == 1:
                    yield key, self.job(attempt)

        for key, ended in self.workers.run(jobs()):
            if isinstance(ended.exception(), NoSandbox):
                failed_starts.append(ended)
            elif len(failed_starts) < FAILED_STARTS:
                failed_starts.clear()
            for attempt in twins.pop(key):
                yield attempt, ended
        for attempt in left:
            yield attempt, failed_starts[-1]

    def take_in(self, entry: Entry, is_old_run: bool = False) -> Attempt:
        """Store one hand-in of the input. One that cannot be read is listed as ungraded."""
        try:
            files = entry.read()
        except GraderFault as fault:
            files = {UNREAD: str(fault).encode(errors="backslashreplace")}
        with self.book.transaction(durable=False):
            # Left in place, one would keep the best of their attempts unknown for ever.
            self.book.drop_placeholders([a.id for a in entry.submission.authors], UNREAD)
            return self.book.read_in(entry.submission, files, is_old_run)

    def key(self, attempt: Attempt) -> str:
        return self.workers.setup.key(attempt.graded_digest, attempt.choice, self._handouts)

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
            self.fail(attempt, error)
        else:
            with failing_alone(attempt, self.fail):
                self.finish(attempt, ended.result())

    def finish(self, attempt: Attempt, result: Result) -> None:
        self.book.finish(attempt, self.key(attempt), result)
        self.tally.judged += 1

    def fail(self, attempt: Attempt, error: BaseException) -> None:
        self.book.fail(attempt, describe_fault(error))
        self.tally.faults += 1
