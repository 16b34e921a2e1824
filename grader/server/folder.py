"""Keeps the files of the output folder up to date, whoever changes the gradebook."""

import functools
import time
from pathlib import Path

from grader.gradebook import Gradebook
from grader.outputs import write_outputs
from grader.outputs.sheet import SHEET
from grader.server.background import Bell, Loop, SideProcess
from grader.server.logs import log
from grader.server.roll import Roll

REST = 10
"""The class's files are left alone for so many times as long as they last took to write."""


class Folder(Loop):
    """It writes in another process: a large spreadsheet would keep uploads waiting."""

    def __init__(self, book: Gradebook, roll: Roll, bell: Bell) -> None:
        super().__init__("folder", bell)
        self._book, self._roll = book, roll
        self._writer = SideProcess(1800)
        self._written: set[tuple[str, str, int]] | None = None
        self._class_stamp: object = None
        self._class_at = self._class_seconds = 0.0

    def step(self) -> None:
        people = {(g.student.id, g.student.name, g.version) for g in self._roll.grades().values()}
        if people != self._written:
            changed = None if self._written is None else [p[0] for p in people - self._written]
            self._writer.call(_write, self._book.folder, changed, False)
            self._written = people
        rest = self._class_seconds * (REST if self._book.queue_length() else 1)
        if self._stamp() != self._class_stamp and (
            self.stopping.is_set() or time.monotonic() > self._class_at + rest
        ):
            self._write_class()

    def finish(self) -> None:
        try:
            self.step()
        finally:
            self._writer.close()

    def _stamp(self) -> object:
        """Changes with the grades, and when someone saves the spreadsheet."""
        sheet = self._book.folder / SHEET
        return self._written, sheet.exists() and sheet.stat().st_mtime_ns

    def _write_class(self) -> None:
        started, stamp = time.monotonic(), self._stamp()
        try:
            notes = self._writer.call(_write, self._book.folder, [], True)
        finally:
            self._class_at = time.monotonic()
            self._class_seconds = self._class_at - started
        self._class_stamp = stamp
        for note in notes:
            log("folder.note", note=note)


def _write(folder: Path, students: list[str] | None, class_files: bool) -> list[str]:
    return write_outputs(_opened(folder), students, class_files=class_files)


@functools.cache
def _opened(folder: Path) -> Gradebook:
    return Gradebook.open(folder)
