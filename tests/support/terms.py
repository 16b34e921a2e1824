"""One assignment's output folder, used through the commands, the server and the spreadsheet."""

import csv
import json
from contextlib import ExitStack, contextmanager, nullcontext
from unittest import mock

import lxml.html
from click.testing import CliRunner
from openpyxl import load_workbook

from grader.cli import main
from grader.gradebook import Gradebook
from grader.pipeline.workers import local_workers
from tests.support.servers import CHECK, marker, receiving, serving, until, write_assignment

SETTINGS = """
[parts.style]
title = { en = "Style", fr = "Style" }
points = 20
mode = "suggested"

[lateness]
due = 2024-03-01T20:00:00
timezone = "UTC"
percent_per_day = 10
max_percent = 10

[policy]
release = "staff"
attempts_per_hour = 1000
"""
"""With these, `sums` has 40 for `small`, 60 for `signs` and 20 for `style`. Being late costs 12."""


@contextmanager
def shared_workers(folder):
    """The assignment in `folder`, and one worker that every command then uses."""
    style = CHECK.format(part="style", title="A large number adds.", a=1000)
    assignment = write_assignment(folder, SETTINGS, {"hidden/test_style.py": style})
    with local_workers(assignment, "none", 1) as workers, ExitStack() as stack:
        stack.enter_context(mock.patch.object(workers, "release"))
        lent = mock.patch(
            "grader.pipeline.workers.local_workers", lambda *_, **__: nullcontext(workers)
        )
        stack.enter_context(lent)
        yield assignment, workers


class Term:
    """A server runs on the folder from its first use until `stop`."""

    def __init__(self, folder, assignment, workers):
        self.folder, self.out = folder, folder / "out"
        self.assignment, self.workers = assignment, workers
        self._always, self._running, self._server = ExitStack(), ExitStack(), None
        self.receiver = self._always.enter_context(receiving())

    def close(self):
        self.stop()
        self._always.close()

    def run(self, command, *words, status=(0,)):
        """A command on the folder. `grade` and `sync` need the server out of the way."""
        if command in ("grade", "sync"):
            self.stop()
            words = self.assignment.folder, *words, "--out", self.out, "--sandbox", "none"
        else:
            words = self.out, *words
        done = CliRunner().invoke(main, [command, *map(str, words)], catch_exceptions=False)
        assert done.exit_code in status, done.output
        return done.output

    @property
    def server(self):
        if self._server is None:
            self._server = self._running.enter_context(
                serving(
                    self.folder,
                    {"GRADER_RESULT_URL": self.receiver.url},
                    get_workers=lambda _: nullcontext(self.workers),
                    assignment=self.assignment,
                )
            )
            self._server.staff = self._running.enter_context(marker(self._server))
        return self._server

    @property
    def is_serving(self):
        return self._server is not None

    def stop(self):
        self._running.close()
        self._server = None

    def type(self, student, **cells):
        """Type in the student's row of grades.xlsx, save it, and have it read."""
        self.stop()
        path = self.out / "grades.xlsx"
        workbook = load_workbook(path)
        headings, *rows = workbook["grades"].iter_rows()
        [row] = (row for row in rows if row[0].value == student)
        for heading, cell in zip(headings, row, strict=True):
            if heading.value in cells:
                cell.value = cells[heading.value]
        workbook.save(path)
        self.run("adjust")

    def grades(self):
        """By id, once nothing waits to be judged."""
        with Gradebook.open(self.out) as book:
            if self.is_serving:
                until(lambda: not book.queue_length())
            return {grade.student.id: grade for grade in book.grades()}

    def files_of(self, grade):
        with Gradebook.open(self.out) as book:
            return book.files(book.attempt(grade.attempt))

    def numbers_shown(self, student):
        """The score in the student's result, on their page and in grades.csv."""
        try:
            result = json.loads((self.out / f"results/{student}.json").read_bytes())
            page = lxml.html.parse(self.out / result["feedback"])
            table = (self.out / "grades.csv").read_text("utf-8").splitlines()
        except OSError:  # a server has yet to write them
            return set()
        in_table = [row["score"] for row in csv.DictReader(table) if row["student"] == student]
        on_page = page.xpath("string(//div[@class='total']//b)")
        return {result["score"], *(float(text) if text else None for text in (*in_table, on_page))}
