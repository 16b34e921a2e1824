"""A student's place in an LMS, as the target of one update."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.delivery.ownership import ShownGrade, page_name, same_points, short, signed_comment
from grader.delivery.sending import LeftAlone, Target, expect
from grader.delivery.sync.api import Lms, LmsVersion, Page, Posting, Standing
from grader.delivery.sync.updates import Update
from grader.feedback import student_page
from grader.gradebook import Gradebook
from grader.gradebook.ledger import GradeTrace, Send, entry_of, save_entry
from grader.gradebook.receipts import lms_number
from grader.messages import msg, tell
from grader.support.http import RequestRefused


class Push(Target):
    settling = timedelta(minutes=5)
    reads_back = True
    standing: Standing
    """As of the last look."""

    def __init__(
        self, lms: Lms, book: Gradebook, update: Update, current: LmsVersion, with_page: bool
    ) -> None:
        """`current` is the latest submission that we know of. Raises LeftAlone."""
        self._lms, self._book, self._update = lms, book, update
        self._current, self._with_page = current, with_page
        self._student = update.grade.student.id
        number = lms_number(book, self._student, update.grade.attempt)
        if number is None:
            raise LeftAlone(tell("syncing.not-from-lms", title=lms.title))
        if number != current.number and lms.grades_each_attempt:
            raise LeftAlone(tell("syncing.earlier-attempt", title=lms.title))
        self.number, self.freezes = number, update.points is not None
        self.partners: Sequence[str] = ()
        """Those who get the same points from this push."""
        self._before: Standing | None = None
        self._has_posted = False
        self._page: int | None = None

    def look(self) -> Standing:
        standing = self.standing = self._lms.standing(self._student, self.number)
        if self._has_posted:
            return standing
        self._before = standing
        if standing.current != self._current:
            raise LeftAlone(tell("syncing.just-changed"))
        if standing.locked:
            raise LeftAlone(standing.locked)
        if standing.feedback_reopens and not self.freezes:
            raise LeftAlone(tell("syncing.would-reopen", title=self._lms.title))
        return standing

    def whose(self, shown: ShownGrade) -> str:
        return tell("syncing.graded-by-a-person", title=self._lms.title)

    def has_arrived(self, shown: ShownGrade, reference: str, *, just_posted: bool) -> bool:
        if shown.feedback is None:  # all that shows is that something was saved
            has_feedback = just_posted and not shown.blank
        else:
            has_feedback = short(reference) in shown.feedback
        points = self._update.points
        return has_feedback and (points is None or same_points(shown.points, float(points)))

    def preparations(self, reference: str) -> list[Callable[[], None]]:
        steps: list[Callable[[], None]] = []
        is_said = self._lms.adds_comments and short(reference) in (self.standing.feedback or "")
        if self._with_page and not is_said:
            steps.append(lambda: self._upload(reference))
        if self.partners:
            steps.append(self._grade_group)
        return steps

    def trace(self, reference: str) -> GradeTrace:
        assert self._before
        points = self._update.points
        return GradeTrace(
            self._before.points if points is None else float(points),
            reference=short(reference),
            comment=signed_comment(self._update.comment, short(reference)),
        )

    def post(self, send: Send, at: datetime) -> None:
        self._has_posted = True
        comment = self.trace(send.reference).comment
        self._lms.post(self._posting(comment, self._page))

    def dropped(self) -> RequestRefused:
        # Final, since the LMS may notify the student of each try.
        return RequestRefused(
            msg("syncing.not-kept", title=self._lms.title),
            final=True,
        )

    def note_caveat(self) -> None:
        """Once it has arrived: remember if the grade is on an attempt that no longer counts."""
        before, after = self._before, self.standing
        assert before
        entry = entry_of(self._book, self._lms.name, self._student)
        came_late = before.reopened and not same_points(before.points, after.points)
        caveat = entry.caveat if before.reopened else ""
        if self.freezes and after.reopened and (came_late or after.hidden):
            caveat = tell("syncing.on-reopened-attempt", title=self._lms.title)
        if caveat != entry.caveat:
            save_entry(self._book, self._lms.name, self._student, replace(entry, caveat=caveat))

    def lost_its_page(self, reference: str) -> bool:
        feedback = self.standing.feedback
        name = page_name(short(reference)).removesuffix(".html")
        return bool(self._with_page and feedback and name not in feedback)

    def _upload(self, reference: str) -> None:
        content = student_page(self._book.rubric, self._update.grade).encode()
        self._page = self._lms.upload(self._student, Page(page_name(short(reference)), content))

    def _grade_group(self) -> None:
        assert self._update.points is not None
        for member in (self._student, *self.partners):
            expect(self._book, self._lms.name, member, GradeTrace(float(self._update.points)))
        self._lms.grade_group(self._posting("", None))

    def _posting(self, comment: str, page: int | None) -> Posting:
        points = self._update.points
        return Posting(self._student, self.number, self.standing, points, comment, page)
