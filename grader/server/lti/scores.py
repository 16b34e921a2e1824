"""Posts grades through Assignment and Grade Services, each of them once.

Only finished scores are ever posted: Moodle and Canvas both erase a grade on any other progress.
A grade that a person typed in the LMS is never replaced, so nothing goes where we could not see
one. Canvas's `prioritize_non_tool_grade` is no help there: it keeps any grade, ours included, and
answers as if it had taken the new one.
"""

import threading
import time
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
import requests
from msgspec.structs import replace
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade as Score
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from grader.delivery.export.grade_file import scaled
from grader.gradebook import Gradebook, outgoing
from grader.gradebook.lti import Activity, Platform, Seat, activities, platforms, save_seat, seat_of
from grader.lms.canvas.lti import ISSUER as CANVAS
from grader.lms.lti.activities import risks_typed_grades
from grader.lms.lti.claims import COLUMN, RESULTS, SCOPES, Claims
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.keys import key_pair
from grader.lms.lti.transport import Transport, explain
from grader.scoring import Grade, in_zone
from grader.server.outbox import Letter, Outbox, Undelivered

Tokens = dict[tuple[Platform, str], tuple[str, float]]

ROUNDING = 0.0051
"""An LMS may keep only two decimals."""


class Columns:
    """Keeps a destination in the outbox for each column that is known."""

    def __init__(self, book: Gradebook, outbox: Outbox) -> None:
        self._book, self._outbox = book, outbox
        self._tokens: Tokens = {}
        self._served: set[str] = set()
        self._lock = threading.Lock()
        for activity in activities(book):
            self.serve(activity)

    def serve(self, activity: Activity) -> None:
        with self._lock:
            if activity.line_item and activity.destination not in self._served:
                self._served.add(activity.destination)
                self._outbox.add(Column(self._book, activity.destination, self._tokens))


class Column:
    """One column of an LMS's gradebook, as a destination of the outbox."""

    def __init__(self, book: Gradebook, name: str, tokens: Tokens) -> None:
        self._book, self.name, self._tokens = book, name, tokens

    def wants(self, grade: Grade) -> bool:
        return self._place(grade.student.id) is not None

    def send(self, letter: Letter) -> None:
        place = self._place(letter.grade.student.id)
        if place is None:
            raise Undelivered("The course was disconnected.")
        platform, activity, seat = place
        if risks_typed_grades(activity):
            raise Undelivered(
                "The grader may not read this column, and could replace a grade typed there. "
                "Have the LMS's administrator allow that, then open the activity."
            )
        try:
            with Transport() as transport:
                connector = _Connector(self._book, platform, transport, self._tokens)
                self._post(_Cell(connector, activity, seat.sub), activity, seat, letter.grade)
        except (requests.RequestException, LtiException, ValueError, KeyError) as error:
            # No refusal is final: an assignment gets published, a student enrolled again.
            answer = getattr(error, "response", None)
            wait = "" if answer is None else answer.headers.get("Retry-After", "")
            raise Undelivered(explain(error), int(wait) if wait.isdecimal() else None) from error

    def _place(self, student: str) -> tuple[Platform, Activity, Seat] | None:
        """Read anew each time, since `grader lti` and `grader forget` run in other processes."""
        book = self._book
        with book.snapshot():
            for activity in activities(book):
                if activity.destination == self.name and (seat := seat_of(book, activity, student)):
                    [platform] = (p for p in platforms(book) if p.id == activity.platform)
                    return platform, activity, seat
        return None

    def _post(self, cell: "_Cell", activity: Activity, seat: Seat, grade: Grade) -> None:
        assert grade.score is not None
        book, settings = self._book, self._book.rubric.settings
        sent = next((owed.sent for owed in outgoing(book, self.name, [seat.student])), None)
        # A change that the LMS refused, and that staff then undid, leaves nothing to put right.
        if sent and sent.attempt == grade.attempt and sent.agrees_with(grade) and not seat.in_doubt:
            return
        maximum = cell.maximum() or grade.max_score
        out_of = Decimal(repr(maximum))
        points = float(scaled(grade.score, grade.max_score, out_of, settings.round_to))
        # Canvas adds each comment to the earlier ones. Moodle drops one that is not repeated.
        comment = "" if cell.is_canvas and sent and sent.comment == grade.comment else grade.comment
        share = points / maximum
        keeps_typed = dialect_of(activity.family).keeps_typed_grades
        held = cell.held() if seat.in_doubt or not keeps_typed else None
        if held and seat.in_doubt and cell.shows(held, share, comment):
            save_seat(book, activity, replace(seat, shares=[share]))
            return
        if held and not keeps_typed and not held.is_among([share, *seat.shares]):
            total = (held.result_score or 0) / held.out_of * grade.max_score
            raise Undelivered(
                f"The LMS holds {held.result_score:g} out of {held.out_of:g}, "
                f"which did not come from here. Clear it there, or set the total here to {total:g}."
            )

        # Moodle refuses a score that is not later than the last, in whole seconds.
        stamp = max(int(time.time()), seat.stamp + 1)
        score = Score().set_user_id(seat.sub).set_score_given(points).set_score_maximum(maximum)
        score.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        score.set_timestamp(_iso(datetime.fromtimestamp(stamp, UTC)))
        if comment:
            score.set_comment(comment)
        if attempt := book.attempt(grade.attempt):
            # Otherwise Canvas dates the hand-in from its grade, and finds it late.
            handed_in = in_zone(settings.lateness, attempt.submission.time or attempt.received)
            score.set_submitted_at(_iso(handed_in))
        is_new = attempt is not None and (sent is None or sent.attempt != grade.attempt)
        posted = replace(seat, stamp=stamp, posted_after=seat.delivered)
        save_seat(book, activity, replace(posted, shares=[*{*seat.shares, share}]))
        try:
            cell.post(score, new_submission=is_new)
        except LtiServiceException as error:
            if error.response.status_code < 500:
                save_seat(book, activity, replace(seat, stamp=stamp))
            raise
        save_seat(book, activity, replace(posted, shares=[share]))


def _iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


class _LineItem(Claims, frozen=True, rename="camel"):
    score_maximum: float = 0


class _Result(Claims, frozen=True, rename="camel"):
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None
    comment: str | None = None

    @property
    def out_of(self) -> float:
        return self.result_maximum or 1

    def is_among(self, shares: list[float], tolerance: float = ROUNDING) -> bool:
        return any(abs((self.result_score or 0) - s * self.out_of) < tolerance for s in shares)


class _Cell:
    """One student's place in a column, at the LMS."""

    def __init__(self, connector: ServiceConnector, activity: Activity, sub: str) -> None:
        self._connector, self._address, self._sub = connector, activity.line_item, sub
        self.is_canvas = activity.family == "canvas"
        # Asking for a scope that the administrator withheld may get no token at all.
        self._scopes = [scope for scope in SCOPES if scope in activity.scopes.split()]
        endpoint: Any = {"scope": self._scopes, "lineitem": self._address}
        self._service = AssignmentsGradesService(connector, endpoint)

    def maximum(self) -> float:
        """Zero if we may not read it. The LMS then rescales what we send."""
        if COLUMN not in self._scopes:
            return 0
        found = self._get(self._address, "lineitem")
        return max(0, msgspec.convert(found, _LineItem, strict=False).score_maximum)

    def held(self) -> _Result | None:
        """Its grade, if it has one and we may read it."""
        if RESULTS not in self._scopes:
            return None
        parts = urlsplit(self._address)
        query = "&".join(filter(None, [parts.query, urlencode({"user_id": self._sub})]))
        address = parts._replace(path=f"{parts.path.rstrip('/')}/results", query=query).geturl()
        found = self._get(address, "resultcontainer") or []
        for result in msgspec.convert(found, list[_Result], strict=False):
            if str(result.user_id) == self._sub and result.result_score is not None:
                return result
        return None

    def shows(self, held: _Result, share: float, comment: str) -> bool:
        said = comment == (held.comment or "") or (self.is_canvas and not comment)
        return said and held.is_among([share], tolerance=1e-5)

    def post(self, score: Score, *, new_submission: bool) -> None:
        if self.is_canvas:
            score.set_extra_claims({f"{CANVAS}/lti/submission": {"new_submission": new_submission}})
        try:
            self._service.put_grade(score)
        except LtiServiceException as error:
            if not (self.is_canvas and new_submission and error.response.status_code == 422):
                raise
            # Canvas may count no attempt left. Our policy took this one, so its grade is owed.
            self.post(score, new_submission=False)

    def _get(self, address: str, kind: str) -> object:
        accept = f"application/vnd.ims.lis.v2.{kind}+json"
        return self._connector.make_service_request(self._scopes, address, accept=accept)["body"]


class _Connector(ServiceConnector):
    """Keeps tokens by registration. The library's key would mix up two hosted Canvas schools."""

    def __init__(
        self, book: Gradebook, platform: Platform, transport: Transport, tokens: Tokens
    ) -> None:
        private, public = key_pair(book)
        known = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
        known.set_auth_token_url(platform.token_url).set_auth_audience(platform.audience)
        super().__init__(known.set_tool_private_key(private).set_tool_public_key(public), transport)
        self._platform, self._tokens = platform, tokens

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires = self._tokens.get((self._platform, scope_key), (None, 0.0))
        return token if time.time() < expires else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[self._platform, scope_key] = access_token, time.time() + float(expires_in) - 60

    def make_service_request(self, scopes: Any, url: str, **options: Any) -> Any:
        try:
            return super().make_service_request(scopes, url, **options)
        except LtiServiceException as error:
            # The LMS may have dropped a token before its time.
            key = self._platform, self._scope_key(scopes)
            if error.response.status_code != 401 or not self._tokens.pop(key, None):
                raise
        return super().make_service_request(scopes, url, **options)
