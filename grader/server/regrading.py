"""Grades again what staff ask for on a desk that `grader review` opened.

Such a desk needs no assignment and no sandbox until then, and holds the folder only meanwhile.
"""

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.pipeline.classroom import Classroom
from grader.pipeline.jobs import set_up
from grader.pipeline.same_assignment import assignment_of
from grader.pipeline.workers import local_workers
from grader.sandbox import Backend
from grader.server.background import Changes, Loop


class DeskGrading(Loop):
    def __init__(self, book: Gradebook, changes: Changes, backend: Backend) -> None:
        super().__init__("regrading", changes)
        self._book, self._changes, self._backend = book, changes, backend

    def require(self) -> None:
        """Raises UserError, with the cause, unless work can be graded now."""
        set_up(assignment_of(self._book), self._backend)

    def step(self) -> None:
        if not self._book.queue_length():
            return
        try:
            held = Gradebook.for_grading(self._book.folder, None)
        except UserError:
            return  # another grader is at work here, and takes the queue
        with held, local_workers(assignment_of(held), self._backend, 1) as workers:
            Classroom(held, workers).grade(a for a in held.pending() if a.state == "queued")
        self._changes.notify()
