"""The gradebook of one output folder: opening it, for a grader or for anyone else."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from grader.errors import UserError
from grader.gradebook.grades import Grades
from grader.gradebook.upgrade import needs_upgrade, upgrade
from grader.messages import msg, os_cause
from grader.results import Rubric

COURSE_MARK = "of a course"


class Gradebook(Grades):
    """Safe to share among threads. Each process opens its own."""

    of_course = False
    """A course's own gradebook is never opened as a lab's, nor a lab's as a course's."""
    _lock: BaseFileLock | None = None

    @property
    def lab_books(self) -> Sequence["Gradebook"]:
        """The gradebooks that its grades come from: itself, unless it is a course's."""
        return [self]

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open an existing one, to read or adjust. A grader may be at work on it."""
        book = cls(folder)
        try:
            if not book.path.is_file() or book.is_blank():
                raise UserError(msg("gradebook.absent", folder=folder))
            book._make_current()
        except BaseException:
            book.close()
            raise
        return book

    @classmethod
    def for_grading(cls, folder: Path, rubric: Rubric | None) -> Self:
        """Open or create one as its only grader, until it is closed, and store the rubric.

        Without a rubric, it goes on with the one that is stored.
        """
        book = cls(folder)
        try:
            book._take_lock()
            book._adopt(rubric or book.rubric)
        except BaseException:
            book.close()
            raise
        return book

    def close(self) -> None:
        super().close()
        self._release_lock()

    def _make_current(self) -> None:
        """Upgrade a file that an earlier release wrote. Its grader must have stopped."""
        if needs_upgrade(self):
            with FileLock(self.folder / ".upgrade.lock"), ExitStack() as stack:
                if not self._lock and needs_upgrade(self):
                    self._take_lock()
                    stack.callback(self._release_lock)
                upgrade(self)
        self._prepare_file()
        if bool(self.blob(COURSE_MARK)) != self.of_course:
            kind = "a-lab" if self.of_course else "a-course"
            raise UserError(msg(f"course-file.folder-of-{kind}", folder=self.folder))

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
            raise UserError(msg("gradebook.in-use", folder=self.folder)) from None
        except OSError as error:
            raise UserError(
                msg("gradebook.cannot-write-folder", folder=self.folder, cause=os_cause(error))
            ) from None

    def _adopt(self, rubric: Rubric) -> None:
        stored = msgspec.json.encode(rubric)
        if self.is_blank():
            self._prepare_file()
            with self.transaction():
                self._create_tables()
                self.put_blob("secret", secrets.token_bytes(32), personal=False)
                self.put_blob(COURSE_MARK, b"1" if self.of_course else None, personal=False)
                self.put_blob("rubric", stored, personal=False)
        self._make_current()
        with self.transaction():
            self.put_blob("rubric", stored, personal=False)
            self.free_claims()  # we hold the lock, so whoever claimed these is dead
