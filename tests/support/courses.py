"""Runs `sync` against a stand-in, in this process and on the stand-in's clock."""

from contextlib import ExitStack

from click.testing import CliRunner

from grader.assignment import load_assignment
from grader.cli import main
from grader.delivery.sync import RoundReport, Sync, connect
from grader.gradebook import Gradebook
from grader.pipeline.classroom import Classroom, open_gradebook
from tests.support.assignments import SETTINGS, write_tiny


class Course:
    """An LMS and an output folder. Each `sync` is a run of its own, on the LMS's clock."""

    def __init__(self, site, workers, folder, monkeypatch):
        self.site, self.workers, self.monkeypatch = site, workers, monkeypatch
        self.folder, self.out = folder / "tiny", folder / "out"
        self.pauses = []
        self.set("")

    def set(self, settings):
        write_tiny(self.folder, settings=SETTINGS + settings)

    def book(self):
        return Gradebook.open(self.out)

    def adjust(self, *words):
        done = CliRunner().invoke(main, ["adjust", str(self.out), *words], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    def sync(self, *, token=None, rounds=1, **options):
        self.monkeypatch.setenv(self.site.variable, token or self.site.token)
        with ExitStack() as stack:
            lms = stack.enter_context(connect(self.site.page, self.pauses.append))
            book = stack.enter_context(open_gradebook(load_assignment(self.folder), self.out))
            run = Sync(lms, Classroom(book, self.workers), clock=lambda: self.site.now, **options)
            for _ in range(rounds):
                run.round(report := RoundReport())
        self.said = "\n".join(report.remarks)
        return report
