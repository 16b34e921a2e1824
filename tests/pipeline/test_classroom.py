from grader.assignment import load_assignment
from grader.intake import read_input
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
        classroom.grade(classroom.take_in(read_input(tmp_path / "in")))
        assert (book.grade("ann").score, book.grade("bob").score) == (None, 10)
        assert classroom.tally.faults == 1
