from unittest import mock

import pytest

from grader.assignment import load_assignment
from grader.errors import GraderFault
from grader.intake import Entry, read_input
from grader.pipeline.classroom import Classroom, open_gradebook
from grader.pipeline.workers import local_workers
from tests.support.assignments import RIGHT, SQUARES, write_files, write_tiny


def test_a_result_that_cannot_be_stored_leaves_only_that_hand_in_ungraded(tmp_path, monkeypatch):
    write_tiny(tmp_path / "tiny")
    write_files(tmp_path / "in", {"ann.py": SQUARES, "bob.py": RIGHT})
    assignment = load_assignment(tmp_path / "tiny")
    with (
        open_gradebook(assignment, tmp_path / "out") as book,
        local_workers(assignment, "none", 1) as workers,
    ):
        store = book.finish

        def finish(attempt, *result):
            if "ann" in attempt.students:
                raise OverflowError("too long")
            store(attempt, *result)

        monkeypatch.setattr(book, "finish", finish)
        classroom = Classroom(book, workers)
        classroom.grade(map(classroom.take_in, read_input(tmp_path / "in")))
        assert (book.grade("ann").score, book.grade("bob").score) == (None, 10)
        assert classroom.tally.faults == 1


@pytest.mark.parametrize("keep", ["last", "best"])
def test_an_upload_that_could_not_be_read_is_graded_once_it_can(tmp_path, keep):
    write_tiny(tmp_path / "tiny")
    with (tmp_path / "tiny/assignment.toml").open("a") as settings:
        settings.write(f'\n[policy]\nkeep = "{keep}"\n')
    write_files(tmp_path / "in", {"ann.py": RIGHT})
    assignment = load_assignment(tmp_path / "tiny")
    with (
        open_gradebook(assignment, tmp_path / "out") as book,
        local_workers(assignment, "none", 1) as workers,
    ):
        classroom = Classroom(book, workers)
        with mock.patch.object(Entry, "read", side_effect=GraderFault("The drive is gone.")):
            classroom.grade(map(classroom.take_in, read_input(tmp_path / "in")))
        assert book.grade("ann").fault == "The drive is gone."
        classroom.grade(map(classroom.take_in, read_input(tmp_path / "in")))
        assert (book.grade("ann").score, len(book.attempts_of("ann"))) == (10, 1)
