"""Canvas's REST API. Lists come in pages, and each push adds a comment.

This client has met no running Canvas. It follows Canvas's guide to file uploads, and its source:
the controllers of submissions, groups and the late policy, a submission's JSON, `grade_student`,
and the rules for late and missing work.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Annotated, Any, TypeVar

import httpx
from msgspec import Meta, Struct

from grader.delivery.sync.api import (
    Api,
    Attachment,
    LmsClass,
    LmsVersion,
    LmsWork,
    Page,
    Posting,
    Standing,
    Terms,
)
from grader.delivery.sync.site import LmsSite
from grader.errors import GraderFault, UserError
from grader.lms.canvas.download import restore_names
from grader.messages import msg, tell
from grader.results import Author, Files
from grader.support.http import HttpReply, RequestRefused

T = TypeVar("T")
Time = Annotated[datetime, Meta(tz=True)]

MAX_PAGES = 20_000
LOW_ALLOWANCE = 100.0
"""Of `X-Rate-Limit-Remaining`, below which requests are spaced out."""


class CanvasAssignment(Struct):
    name: str
    grading_type: str
    points_possible: float | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool = False
    moderated_grading: bool = False
    grades_published: bool = False
    post_manually: bool = False


class LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False


class UserOrGroup(Struct):
    id: int | None = None
    name: str | None = None


class CanvasFile(Struct):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str = ""


class CanvasComment(Struct):
    comment: str | None = None
    attachments: list[CanvasFile] = []


class CanvasSubmission(Struct):
    user_id: int
    attempt: int | None = None
    submitted_at: Time | None = None
    submission_type: str | None = None
    body: str | None = None
    url: str | None = None
    attachments: list[CanvasFile] = []
    cached_due_date: Time | None = None
    late_policy_status: str | None = None
    late: bool | None = None
    """Canvas's own verdict, which heeds what staff have set."""
    seconds_late: float = 0
    excused: bool | None = None
    entered_score: float | None = None
    """Before Canvas's own late penalty."""
    grader_id: int | None = None
    grade_matches_current_submission: bool = True
    posted_at: Time | None = None
    user: UserOrGroup | None = None
    group: UserOrGroup | None = None
    submission_history: list["CanvasSubmission"] = []
    submission_comments: list[CanvasComment] = []

    @property
    def version(self) -> LmsVersion | None:
        if not (self.attempt and self.submitted_at):
            return None
        return LmsVersion(self.attempt, str(self.attempt))


class Slot(Struct):
    upload_url: str
    upload_params: dict[str, Any] = {}


class Canvas:
    name, title = "canvas", "Canvas"
    adds_comments, grades_each_attempt = True, False
    uneven_group = msg("canvas.uneven-group")

    def __init__(self, site: LmsSite, course: int, assignment: int) -> None:
        self.address = f"{site.address}courses/{course}/assignments/{assignment}"
        self._site = site
        self._course = f"api/v1/courses/{course}"
        self._base = f"{self._course}/assignments/{assignment}"
        self._groups: dict[str, list[str]] | None = None

    def terms(self) -> Terms:
        reply = self._request("GET", self._base)
        if reply.status in (401, 403, 404):
            raise UserError(msg("lms.no-assignment", address=self.address))
        assignment = self._assignment = reply.parse(CanvasAssignment)
        self._groups = None
        maximum = assignment.points_possible or 0
        if assignment.grading_type in ("pass_fail", "not_graded") or maximum <= 0:
            raise UserError(msg("canvas.not-in-points", name=assignment.name))
        if assignment.moderated_grading and not assignment.grades_published:
            raise UserError(msg("canvas.moderated", name=assignment.name))
        return Terms(assignment.name, Decimal(repr(maximum)), True, self._charges_lateness())

    def roll(self, history: bool) -> LmsClass:
        included = "include[]=user&include[]=group" + "&include[]=submission_history" * history
        people, excused = {}, []
        copies: dict[object, list[tuple[CanvasSubmission, CanvasSubmission]]] = defaultdict(list)
        for row in self._pages(f"{self._base}/submissions?{included}&", CanvasSubmission):
            student = str(row.user_id)
            if student in people:  # the pages shifted while we read them
                continue
            people[student] = Author(student, (row.user and row.user.name) or "")
            excused += [student] if row.excused else []
            attempts = {a.attempt or 0: a for a in (*row.submission_history, row) if a.version}
            repeats: Counter[object] = Counter()
            for _, attempt in sorted(attempts.items()):
                content = self._content(attempt, row)
                repeats[content] += 1
                copies[content, repeats[content]].append((attempt, row))
        works = [_work(team) for team in copies.values() if not all(r.excused for _, r in team)]
        works.sort(key=lambda work: (work.time, max(v.number for v in work.versions.values())))
        return LmsClass(people, works, excused=excused)

    def due(self, work: LmsWork) -> datetime | None:
        return work.due

    def download(self, attachment: Attachment, into: IO[bytes]) -> None:
        if not attachment.url:
            raise RequestRefused(msg("canvas.no-address", name=attachment.name))
        self._site.request(
            "GET", attachment.url, follow=True, into=into, limit=attachment.size
        ).check()

    def restore_names(self, files: Files) -> Files:
        return restore_names(files)

    def standing(self, student: str, number: int) -> Standing:
        path = f"{self._base}/submissions/{student}?include[]=submission_comments"
        row = self._request("GET", path).parse(CanvasSubmission)
        said = [comment.comment or "" for comment in row.submission_comments]
        said += [file.display_name for c in row.submission_comments for file in c.attachments]
        # The course's policy for missing work gave it, and the work has come since.
        automatic = row.grader_id is None and not row.grade_matches_current_submission
        unposted = self._assignment.post_manually and not row.posted_at
        return Standing(
            current=row.version,
            points=row.entered_score,
            signature=str(row.grader_id),
            blank=row.entered_score is None or automatic,
            feedback=" ".join(said),
            locked=tell("canvas.excused") if row.excused else "",
            excused=bool(row.excused),
            hidden=tell("canvas.until-posted") if unposted else "",
        )

    def graded_with(self, student: str) -> Sequence[str]:
        """The group as it is now, which may not be the one that handed in."""
        category = self._assignment.group_category_id
        if category is None or self._assignment.grade_group_students_individually:
            return ()
        if self._groups is None:
            teams = [
                [
                    str(user.id)
                    for user in self._pages(f"api/v1/groups/{group.id}/users?", UserOrGroup)
                ]
                for group in self._pages(f"api/v1/group_categories/{category}/groups?", UserOrGroup)
            ]
            self._groups = {member: team for team in teams for member in team}
        return [member for member in self._groups.get(student, ()) if member != student]

    def grade_group(self, posting: Posting) -> None:
        """Nothing to do: Canvas gives the group the grade of its member."""

    def upload(self, student: str, page: Page) -> int:
        about = {"name": page.name, "size": len(page.content), "content_type": "text/html"}
        path = f"{self._base}/submissions/{student}/comments/files"
        slot = self._request("POST", path, form=about).parse(Slot)
        reply = self._site.request(
            "POST",
            slot.upload_url,
            form={name: value for name, value in slot.upload_params.items() if name != "file"},
            file=(page.name, page.content, "text/html"),
            anonymous=True,
            repeatable=False,
            follow=True,
        )
        location = reply.response.headers.get("Location")
        if reply.status == 201 and location:
            reply = self._site.request("GET", location, follow=True)
        return reply.parse(CanvasFile).id

    def post(self, posting: Posting) -> None:
        fields: dict[str, Any] = {}
        if posting.points is not None:
            fields["submission[posted_grade]"] = posting.points
            # Or else 4 could be read as the top of a grade point scale.
            fields["prefer_points_over_scheme"] = "true"
        if posting.page is not None:
            fields |= {
                "comment[text_comment]": posting.comment,
                "comment[attempt]": posting.number,
                "comment[file_ids][]": posting.page,
            }
        path = f"{self._base}/submissions/{posting.student}"
        self._request("PUT", path, form=fields, repeatable=False).check()

    def _content(self, attempt: CanvasSubmission, row: CanvasSubmission) -> object:
        """Equal for the members of a group, who each have a copy of its hand-in.

        Grading rewrites a copy's group, so the files say best who handed in together.
        """
        if self._assignment.group_category_id is None:
            return row.user_id
        if attempt.attachments:
            return frozenset(file.id for file in attempt.attachments)
        group = (attempt.group or row.group or UserOrGroup()).id
        return (group, attempt.body, attempt.url) if group else row.user_id

    def _charges_lateness(self) -> bool:
        reply = self._request("GET", f"{self._course}/late_policy")
        if reply.status == 404:
            return False
        if reply.status in (401, 403):
            raise UserError(msg("canvas.may-not-grade"))
        policy = reply.parse(dict[str, LatePolicy]).get("late_policy", LatePolicy())
        return policy.late_submission_deduction_enabled

    def _pages(self, path: str, shape: type[T]) -> Iterator[T]:
        url: str | None = f"{path}per_page=100"
        seen: set[str] = set()
        while url:
            if url in seen or len(seen) >= MAX_PAGES:
                raise GraderFault(msg("canvas.endless-list"))
            seen.add(url)
            reply = self._request("GET", url)
            yield from reply.parse(list[shape])  # type: ignore[valid-type]
            url = reply.response.links.get("next", {}).get("url")

    def _request(self, method: str, url: str, **options: Any) -> HttpReply:
        self._site.require_own(url)
        reply = self._site.request(method, url, **options)
        allowance = re.match(r"-?[0-9]+", reply.response.headers.get("X-Rate-Limit-Remaining", ""))
        if allowance and float(allowance[0]) < LOW_ALLOWANCE:
            self._site.client.sleep(1)
        # Without that header, a 401 is about one student's rights and not about the token.
        if reply.status == 401 and "WWW-Authenticate" in reply.response.headers:
            raise UserError(msg("canvas.unknown-token"))
        return reply


def _work(team: list[tuple[CanvasSubmission, CanvasSubmission]]) -> LmsWork:
    """From each member's copy of the attempt, and their submission as it is now."""
    first = team[0][0]
    texts = {}
    if first.submission_type == "online_text_entry" and first.body:
        texts["text.html"] = first.body.encode()
    elif first.submission_type == "online_url" and first.url:
        texts["link.html"] = f"<p>{html.escape(first.url)}</p>".encode()
    # What is attached to a link is Canvas's own picture of the page.
    files = first.attachments if first.submission_type == "online_upload" else []
    rows = [row for _, row in team if not row.excused]
    set_late = [round(row.seconds_late) for row in rows if row.late_policy_status == "late"]
    is_latest = all(copy.attempt == row.attempt for copy, row in team)
    return LmsWork(
        versions={str(row.user_id): copy.version for copy, row in team if copy.version},
        time=min(copy.submitted_at for copy, _ in team if copy.submitted_at),
        attachments=tuple(Attachment(f.display_name, f.size or 0, f.url) for f in files),
        texts=texts,
        due=max(filter(None, (row.cached_due_date for _, row in team)), default=None),
        forgiven=any(map(_is_forgiven, rows)),
        seconds_late=min(set_late) if is_latest and len(set_late) == len(rows) else None,
    )


def _is_forgiven(row: CanvasSubmission) -> bool:
    """Staff have said that it is not late, or given it a status that replaces lateness."""
    is_waived = row.seconds_late > 0 and row.late is False
    return is_waived or row.late_policy_status in ("none", "extended")


def _locate(url: httpx.URL) -> tuple[str, tuple[str, ...]] | None:
    if page := re.fullmatch(
        r"(?:/api/v1)?/courses/([0-9]+)/assignments/([0-9]+)(?:/.*)?", url.path
    ):
        return "", (page[1], page[2])
    if page := re.fullmatch(r"/courses/([0-9]+)/gradebook/speed_grader", url.path):
        return "", (page[1], url.params.get("assignment_id", ""))
    return None


def _is_throttled(reply: HttpReply) -> bool:
    return reply.status == 403 and b"Rate Limit Ex" in reply.body


API = Api(
    "https://SITE/courses/N/assignments/N", _locate, Canvas, bearer=True, is_throttled=_is_throttled
)
