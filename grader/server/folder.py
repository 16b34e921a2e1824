"""Keeps the files of the output folder up to date, whoever changes the gradebook."""

import functools
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from grader.gradebook import Gradebook
from grader.marking.spreadsheet.layout import SHEET
from grader.outputs import write_outputs
from grader.outputs.render import sheet_lock
from grader.server.background import Changes, Loop, SideProcess
from grader.server.logs import log
from grader.server.roll import Roll

REST = 10
"""While work or marks keep coming, the class's files rest so many times as long as they take."""


class Folder(Loop):
    """It writes in another process: a large spreadsheet would keep uploads waiting."""

    patience = None  # a large class takes a while, and its files must hold the last marks

    def __init__(
        self,
        book: Gradebook,
        roll: Roll,
        changes: Changes,
        pause: float = 0,
        first_turn: AbstractContextManager[object] | None = None,
    ) -> None:
        """It waits `pause` seconds before each step, so that a marker's next page goes first.

        The first step goes through the whole class, so a course's labs share a lock for it.
        """
        super().__init__("folder", changes)
        self._book, self._roll, self._pause = book, roll, pause
        self._turn = first_turn or nullcontext()
        self._writer = SideProcess(1800)
        self._written: set[tuple[str, str, int]] | None = None
        self._class_stamp: object = None
        self._changed_at = self._class_at = self._class_seconds = 0.0

    def step(self) -> None:
        self.stopping.wait(self._pause)
        with self._turn:
            self._turn = nullcontext()
            self._write_changes()

    def _write_changes(self) -> None:
        people = {(g.student.id, g.student.name, g.version) for g in self._roll.grades().values()}
        try:
            if people != self._written:
                changed = None if self._written is None else [p[0] for p in people - self._written]
                self._writer.call(_write, self._book.folder, changed, False)
                self._written, self._changed_at = people, time.monotonic()
        finally:  # one student's page must not hold the class's files back
            if self._has_rested() and (people, self._sheet()) != self._class_stamp:
                self._write_class(people)

    def finish(self) -> None:
        try:
            self.step()
        finally:
            self._writer.close()

    def cut_short(self) -> None:
        self._writer.close()

    def _has_rested(self) -> bool:
        now, took = time.monotonic(), self._class_seconds
        is_rush = self._book.queue_length() or now < self._changed_at + took
        return self.stopping.is_set() or now > self._class_at + took * (REST if is_rush else 1)

    def _sheet(self) -> object:
        """Changes when someone opens, saves or closes the spreadsheet."""
        sheet = self._book.folder / SHEET
        return sheet.exists() and sheet.stat().st_mtime_ns, sheet_lock(self._book.folder)

    def _write_class(self, people: object) -> None:
        started, before = time.monotonic(), self._sheet()
        notes = self._writer.call(_write, self._book.folder, [], True)
        self._class_at = time.monotonic()
        self._class_seconds = self._class_at - started
        # A note may say that it was saved meanwhile. Otherwise any change to it is our own.
        self._class_stamp = people, before if notes else self._sheet()
        for note in notes:
            log("folder.note", note=note)


def _write(folder: Path, students: list[str] | None, class_files: bool) -> list[str]:
    return write_outputs(_opened(folder), students, class_files=class_files)


@functools.cache
def _opened(folder: Path) -> Gradebook:
    return Gradebook.open(folder)
