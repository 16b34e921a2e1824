"""Posts grades to an LMS's column, through Assignment and Grade Services.

An unfinished score goes only to an LMS that keeps it apart: the others erase their grade for it.
Nothing goes where we could not see a grade that a person typed. Canvas's
`prioritize_non_tool_grade` is no help there: it keeps any grade, ours included, and answers as if
it had taken the new one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import msgspec

from grader.delivery.ownership import ShownGrade
from grader.delivery.points import scaled
from grader.delivery.sending import LeftAlone, Target
from grader.gradebook import Gradebook, Outgoing
from grader.gradebook.ledger import GradeTrace, Send, entry_of
from grader.gradebook.lti import Activity, Platform, activities, is_visitor, platforms, sub_of
from grader.lms.lti.activities import risks_typed_grades
from grader.lms.lti.claims import COLUMN, RESULTS, SCOPES, Claims
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.services import AccessTokens
from grader.messages import digits, tell
from grader.scoring import Grade, in_zone
from grader.support.http import HttpClient, HttpReply, RequestFailed

LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
RESULT_LIST = "application/vnd.ims.lis.v2.resultcontainer+json"
SCORE = "application/vnd.ims.lis.v1.score+json"


class Seats(NamedTuple):
    """Where the students of one gradebook are in the LMS's activities."""

    home: Gradebook
    """It keeps the registrations and the launches."""
    lab: str
    course_id: Callable[[str], str]
    """Gives a student's id there."""

    def sub(self, activity: Activity, student: str) -> str | None:
        """The LMS's id for a student whose grade goes to this activity."""
        if activity.lab != self.lab:  # it was given to another lab since
            return None
        # A visitor may have launched before anyone knew who they are on the roster.
        ids = self.course_id(student), *[student] * is_visitor(student)
        return next(filter(None, (sub_of(self.home, activity, id) for id in ids)), None)


class LtiColumn:
    """One column of an LMS's gradebook, as a destination."""

    def __init__(self, book: Gradebook, name: str, tokens: AccessTokens, seats: Seats) -> None:
        self._book, self.name, self._tokens, self._seats = book, name, tokens, seats

    def wants(self, grade: Grade) -> bool:
        place = self._place(grade.student.id)
        return place is not None and (
            grade.final or dialect_of(place[1].family).keeps_pending_scores
        )

    @contextmanager
    def target(self, owed: Outgoing) -> Iterator[Target]:
        place = self._place(owed.grade.student.id)
        if place is None:
            raise LeftAlone("The course was disconnected.")
        platform, activity, sub = place
        if risks_typed_grades(activity):
            raise LeftAlone(
                "The grader may not read this column, and could replace a grade typed there. "
                "Have the LMS's administrator allow that, then open the activity."
            )
        # Asking for a scope that the administrator withheld may get no token at all.
        scopes = [scope for scope in SCOPES if scope in activity.scopes.split()]
        with HttpClient() as client:
            request = partial(self._tokens.request, client, platform, scopes)
            yield _Cell(self._book, request, activity, sub, owed)

    def _place(self, student: str) -> tuple[Platform, Activity, str] | None:
        """Read anew each time, since `grader lti` and `grader forget` run in other processes."""
        book, seats = self._seats.home, self._seats
        with book.snapshot():
            for activity in activities(book):
                if activity.destination == self.name and (sub := seats.sub(activity, student)):
                    [platform] = (p for p in platforms(book) if p.id == activity.platform)
                    return platform, activity, sub
        return None


class _LineItem(Claims, frozen=True, rename="camel"):
    score_maximum: float = 0


class _Held(Claims, frozen=True, rename="camel"):
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None
    comment: str | None = None


class _Cell(Target):
    """One student's place in a column."""

    def __init__(
        self,
        book: Gradebook,
        request: Callable[..., HttpReply],
        activity: Activity,
        sub: str,
        owed: Outgoing,
    ) -> None:
        self._book, self._request, self._activity, self._sub = book, request, activity, sub
        self._dialect, self._owed = dialect_of(activity.family), owed
        self._held: _Held | None = None
        grade, sent = owed.grade, owed.sent
        assert grade.score is not None
        self._maximum = self._column_maximum() or grade.max_score
        maximum, step = Decimal(repr(self._maximum)), book.rubric.settings.round_to
        self._points = float(scaled(grade.score, grade.max_score, maximum, step))
        is_said = self._dialect.adds_comments and sent and sent.comment == grade.comment
        self._comment = "" if is_said or not grade.final else grade.comment
        self.freezes = grade.final
        self._entry = entry_of(book, activity.destination, grade.student.id)

    def look(self) -> ShownGrade | None:
        activity, keeps_typed = self._activity, self._dialect.keeps_typed_grades
        if RESULTS not in activity.scopes.split() or (keeps_typed and not self._entry.unanswered):
            return None
        address = self._address("results", user_id=self._sub)
        found = self._request(address, RESULT_LIST)
        results = found.parse(list[_Held]) if found.body or found.status != 200 else []
        own = (r for r in results if str(r.user_id) == self._sub and r.result_score is not None)
        held = self._held = next(own, None)
        if held is None:
            return ShownGrade(points=None, blank=True)
        return ShownGrade(
            points=held.result_score, out_of=held.result_maximum or 1, blank=keeps_typed
        )

    def whose(self, shown: ShownGrade) -> str:
        total = (shown.points or 0) / (shown.out_of or 1) * self._owed.grade.max_score
        points, most, here = (digits(f"{n:g}") for n in (shown.points, shown.out_of, total))
        return tell("lti-status.not-ours", points=points, most=most, total=here)

    def has_arrived(self, shown: ShownGrade, reference: str, *, just_posted: bool) -> bool:
        # A result does not say whether its score is pending, and the final one may be the same.
        may_be_pending = self.freezes and self._entry.provisional is not None
        if self._held is None or shown.points is None or may_be_pending:
            return False
        needs_none = self._dialect.adds_comments and not self._comment
        is_said = needs_none or self._comment == (self._held.comment or "")
        expected = self._points / self._maximum * (shown.out_of or 1)
        return is_said and abs(shown.points - expected) < 1e-5

    def trace(self, reference: str) -> GradeTrace:
        return GradeTrace(self._points, self._maximum)

    def post(self, send: Send, at: datetime) -> None:
        grade, sent = self._owed.grade, self._owed.sent
        score: dict[str, Any] = {
            "userId": self._sub,
            "scoreGiven": self._points,
            "scoreMaximum": self._maximum,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded" if grade.final else "PendingManual",
            # An LMS may refuse a score that is not later than the last, in whole seconds.
            "timestamp": _iso(at.replace(microsecond=0)),
        }
        if self._comment:
            score["comment"] = self._comment
        if attempt := self._book.attempt(grade.attempt):
            # Otherwise the LMS may date the submission from its grade, and find it late.
            time = attempt.submission.time or attempt.received
            handed_in = in_zone(self._book.rubric.settings.lateness, time)
            score["submission"] = {"submittedAt": _iso(handed_in)}
        known = sent.attempt if sent else self._entry.provisional
        is_new = attempt is not None and known != grade.attempt
        reply = self._post(score, is_new)
        if is_new and reply.status == self._dialect.no_attempt_left:
            # Our policy took this attempt, so its grade is owed all the same.
            reply = self._post(score, False)
        if refusal := self._dialect.score_refusal(reply):
            raise refusal
        reply.check()
        if reply.body.lstrip().startswith(b"<"):
            raise RequestFailed("the LMS's answer is not what LTI prescribes")

    def _post(self, score: dict[str, Any], is_new: bool) -> HttpReply:
        content = msgspec.json.encode(score | self._dialect.score_fields(is_new))
        return self._request(self._address("scores"), SCORE, content)

    def _column_maximum(self) -> float:
        """Zero if we may not read it. The LMS then rescales what we send."""
        if COLUMN not in self._activity.scopes.split():
            return 0
        found = self._request(self._activity.line_item, LINE_ITEM).parse(_LineItem)
        return max(0, found.score_maximum)

    def _address(self, service: str, **fields: str) -> str:
        parts = urlsplit(self._activity.line_item)
        query = "&".join(filter(None, [parts.query, urlencode(fields)]))
        return parts._replace(path=f"{parts.path.rstrip('/')}/{service}", query=query).geturl()


def _iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
