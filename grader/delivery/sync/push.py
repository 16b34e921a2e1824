"""Pushes one parcel: look at what the LMS holds, note the intent, post, and read back."""

import hmac
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.delivery.sync.api import Lms, Page, Posting, Standing, Version
from grader.delivery.sync.ledger import Intent, Ledger, Pushed
from grader.delivery.sync.parcels import Parcel
from grader.errors import GraderFault
from grader.feedback import student_page
from grader.gradebook import Gradebook, record_sent
from grader.support.http import HostDown, RequestRefused

SETTLING = timedelta(minutes=5)
"""How long a request that got no answer may still take effect."""
TOLERANCE = 0.0051
"""An LMS may keep only two decimals."""
BY = "grader sync"


class LeftAlone(Exception):
    """Nothing is pushed for this student, for this reason. It is no fault."""


class Dropped(GraderFault):
    """The LMS took the request, and does not hold what it was sent."""


class Push:
    def __init__(
        self, lms: Lms, book: Gradebook, ledger: Ledger, parcel: Parcel, current: Version
    ) -> None:
        """`current` is the latest hand-in that we know of. Raises LeftAlone."""
        self._lms, self._book, self._ledger = lms, book, ledger
        self.parcel, self._current = parcel, current
        self.student = parcel.grade.student.id
        self._pushed = ledger.pushed(self.student)
        number = ledger.number_of(self.student, parcel.grade.attempt)
        if number is None:
            raise LeftAlone(f"the attempt that counts did not come from {lms.title}")
        if number != current.number and not lms.adds_comments:
            raise LeftAlone(
                f"an earlier attempt counts, whose grade {lms.title}'s gradebook would ignore; "
                "enter it by hand"
            )
        self._number = number
        # Students write comments too, and must not be able to foresee it.
        seed = f"{self.student} {parcel.key} {self._pushed.count}".encode()
        self._reference = hmac.digest(book.secret, seed, "sha256").hex()[:10]
        self._page_name = f"feedback-{self._reference}"
        self.look()

    def look(self) -> None:
        """Raises LeftAlone unless the LMS holds the hand-in that we graded, and only our work."""
        standing = self._standing = self._lms.standing(self.student, self._number)
        if standing.current != self._current:
            raise LeftAlone("the hand-in has just changed; the next round will see to it")
        if standing.locked:
            raise LeftAlone(standing.locked)
        if not is_ours(standing, self._pushed):
            raise LeftAlone(f"a person graded it in {self._lms.title}")

    def send(self, with_page: bool, partners: list[str], clock: Callable[[], datetime]) -> Standing:
        """Gives what was read back. `partners` get the same grade from the LMS itself."""
        shown = self._standing.feedback
        if shown is not None and self._has_arrived(self._standing):
            return self._confirm(self._standing, with_page)
        intent = self._pushed.intent
        if intent and intent.reference not in (shown or "") and clock() - intent.at < SETTLING:
            raise LeftAlone("an earlier push may still arrive; it is tried again in 5 minutes")
        page = None
        if with_page and not (self._lms.adds_comments and self._has_comment(self._standing)):
            content = student_page(self._book.rubric, self.parcel.grade).encode()
            page = self._lms.upload(self.student, Page(f"{self._page_name}.html", content))
            self.look()  # an upload takes long enough for things to change
        return self._confirm(self._post(page, partners, clock()), with_page)

    def _post(self, page: int | None, partners: list[str], now: datetime) -> Standing:
        before, points = self._standing, self.parcel.points
        expected = before.points if points is None else float(points)
        ours = Pushed(self._pushed.key, self._pushed.count, (before.points, before.signature))
        intent = Intent(expected, self._reference, now)
        with self._book.transaction():
            self._ledger.note(self.student, replace(ours, intent=intent))
            for partner in partners:
                self._ledger.note(partner, replace(self._ledger.pushed(partner), shared=expected))

        comment = f"{self.parcel.comment} [{self._reference}]"
        fault: GraderFault = Dropped(
            f"{self._lms.title} did not keep what it was sent; "
            "is the grade locked or overridden in its gradebook?"
        )
        try:
            self._lms.post(Posting(self.student, self._number, before, points, comment, page))
        except HostDown:
            self._ledger.note(self.student, ours)
            raise
        except GraderFault as error:
            fault = error
        after = self._lms.standing(self.student, self._number)
        if self._has_arrived(after):
            return after
        # Half of it may have stayed: in Moodle the feedback, in Canvas the grade.
        commented = after.feedback is None or self._has_comment(after)
        if _same(after.points, before.points if commented else expected):
            ours = replace(ours, held=(after.points, after.signature))
        answered = isinstance(fault, RequestRefused | Dropped)
        self._ledger.note(self.student, ours if answered else replace(ours, intent=intent))
        raise fault

    def _has_comment(self, standing: Standing) -> bool:
        return self._reference in (standing.feedback or "")

    def _has_arrived(self, standing: Standing) -> bool:
        points = self.parcel.points
        # Where feedback is withheld, all that shows is that something was saved.
        commented = not standing.blank if standing.feedback is None else self._has_comment(standing)
        return commented and (points is None or _same(standing.points, float(points)))

    def _confirm(self, standing: Standing, with_page: bool) -> Standing:
        held = standing.points, standing.signature
        if self.parcel.points is None and not _same(standing.points, self._standing.points):
            held = self._standing.points, self._standing.signature  # a person was quicker
        with self._book.transaction():
            self._ledger.note(self.student, Pushed(self.parcel.key, self._pushed.count + 1, held))
            if self.parcel.points is not None:
                record_sent(self._book, self._lms.name, [self.parcel.grade], BY)
        if with_page and standing.feedback and self._page_name not in standing.feedback:
            raise Dropped(f"{self._lms.title} kept the comment but not the page; attach it by hand")
        return standing


def is_ours(standing: Standing, pushed: Pushed) -> bool:
    """Whether a push would replace nothing but an earlier one."""
    if standing.blank or (standing.points, standing.signature) == pushed.held:
        return True
    if pushed.shared is not None and _same(standing.points, pushed.shared):
        return True
    intent = pushed.intent
    if intent is None or not _same(standing.points, intent.points):
        return False
    return standing.feedback is None or intent.reference in standing.feedback


def _same(ours: float | None, theirs: float | None) -> bool:
    return ours == theirs if ours is None or theirs is None else abs(ours - theirs) < TOLERANCE
