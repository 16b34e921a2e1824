"""Grades a download without judging it, and runs `grader export`. `work = N` earns 100 − 7·N."""

from click.testing import CliRunner

from grader.cli import main
from grader.gradebook import Gradebook
from grader.intake import enrol, read_input
from grader.marking import decide
from grader.pipeline.grade_files import dated, note_date_of_roster
from grader.results import Outcome, Result, Review, msg
from tests.support import gradebooks
from tests.support.packaging import write_folder, zipped


class Evening:
    def __init__(self, folder):
        self.folder, self.book, self.out = folder, folder / "graded", folder / "upload"

    def file(self, name, data):
        return data and write_folder(self.folder, {name: data}) / name

    def grade(self, download, roster=None, groups=None, **settings):
        entries = read_input(self.file("download.zip", zipped(download)))
        found = enrol(entries, self.file("roster", roster), self.file("groups", groups))
        with Gradebook.for_grading(self.book, gradebooks.rubric(**settings)) as book:
            if roster:
                note_date_of_roster(book, dated(book, self.folder / "roster"))
            book.put_blob("roster", roster)
            book.enrol(found.missing)
            for entry in found.entries:
                work = entry.read()["tp.py"]
                attempt = book.add(entry.submission, entry.read())
                if work == b"fault":
                    book.fail(attempt, "the engine is down")
                elif work == b"doubt":
                    doubt = Review(msg("intake.empty"))
                    book.finish(attempt, "doubt", gradebooks.result(reviews=[doubt]))
                else:
                    credit = 1 - 0.07 * int(work.split()[-1])
                    outcomes = tuple(Outcome(name, "failed", credit) for name in gradebooks.CHECKS)
                    book.finish(attempt, attempt.digest, Result(("code", "essay"), outcomes))

    def export(self, to, roster=None, *options, code=0):
        given = ["--roster", str(self.file("worksheet", roster))] if roster else []
        call = ["export", str(self.book), "--to", to, "--out", str(self.out), *given, *options]
        done = CliRunner().invoke(main, call, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    def decide(self, student, action, **options):
        with Gradebook.open(self.book) as book:
            decide(book, book.find(student).id, [action], by="staff", reason="appeal", **options)

    def close(self, student):
        done = CliRunner().invoke(main, ["adjust", str(self.book), student, "--close", "all"])
        assert done.exit_code == 0, done.output

    @property
    def grades(self):
        [path] = self.out.glob("*-grades.*")
        return path.read_bytes()

    @property
    def feedback(self):
        [path] = self.out.glob("*-feedback.zip")
        return path.read_bytes()

    def page(self, student):
        return (self.book / f"feedback/{student}.html").read_bytes()
