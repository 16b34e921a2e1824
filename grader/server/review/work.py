"""The routes behind the work on a desk: its pages and pictures, its downloads, and Run it."""

import posixpath
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from grader.errors import GraderFault
from grader.gradebook import Attempt
from grader.gradebook.shared_work import with_shared_work
from grader.results import msg
from grader.scoring import Grade
from grader.server.logs import log
from grader.server.pages import page
from grader.server.refusals import Refused
from grader.server.review.rows import row_keys
from grader.server.review.shared import grade_of
from grader.server.rights import SeesNames, sees
from grader.server.sessions import Identity, SignedForm, Staff
from grader.server.site import Site, TheSite
from grader.support.stamps import stamp_of
from grader.viewing import limits
from grader.viewing.model import WorkView
from grader.viewing.notes import notes_of, wanted_by
from grader.viewing.running import RunReport, RunUnderWay
from grader.viewing.work import file_of

# An SVG's own styles and pictures, and still no script or load, should a browser open it alone.
PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

router = APIRouter()


def with_flags(site: Site, who: Identity, grade: Grade) -> Grade:
    """The grade, with its shared passages flagged as this marker may see them."""
    return with_shared_work(site.book, grade, cache(partial(sees, site, who)))


def work_context(site: Site, grade: Grade, attempt: Attempt | None) -> dict[str, Any]:
    """What `server/work.html` needs. `grade` has the flags that this marker may see."""
    try:
        view = site.views.work(attempt, wanted_by(grade)) if attempt else WorkView()
    except GraderFault as fault:  # the rubric is still of use
        view = WorkView(left_out=(msg("viewing.unopened", cause=fault.message),))
    rubric, notes = site.rubric, notes_of(grade)
    keys = row_keys(rubric)
    checks = {c.id: (keys.get(c.id, ""), c.title) for c in rubric.checks if c.id in grade.checks}
    files = attempt and (attempt.id, attempt.graded_digest)
    return {
        "view": view,
        "margin_notes": notes,
        "keys_and_titles": checks,
        "work_stamp": stamp_of(files, view.wanted, repr(view.left_out), notes, checks),
        "uploaded": site.book.file_names(attempt) if attempt else [],
        "most_listed": limits.LISTED,
        "picture_address": site.at.picture,
    }


@router.get("/review/work")
def work_ahead(request: Request, site: TheSite, who: Staff, id: str = "") -> Response:
    """A student's work alone. The desk fetches the next one's while the marker reads."""
    grade = with_flags(site, who, grade_of(site, who, id))
    context = work_context(site, grade, site.book.attempt(grade.attempt))
    return page(request, "server/work.html", grade=grade, address=site.at.review, **context)


@router.get("/review/picture")
def picture(site: TheSite, who: Staff, attempt: int, file: str, number: int) -> Response:
    found = site.views.picture(_attempt(site, who, attempt), file, number)
    if found is None:
        raise Refused(404, msg("server.not-found"))
    headers = {
        "content-disposition": "attachment",
        "content-security-policy": PICTURE_POLICY,
        "cross-origin-resource-policy": "same-origin",
    }
    return Response(found.data, 200, headers, found.media_type)


@router.get("/review/file")
def download(site: TheSite, who: SeesNames, attempt: int, name: str) -> Response:
    """Only ever as a download of no known type, so that it cannot act as one of our pages.

    Names cannot be taken out of an original, so anonymous markers get none.
    """
    content = file_of(site.book.files(_attempt(site, who, attempt)), name)
    if content is None:
        raise Refused(404, msg("server.not-found"))
    disposition = f"attachment; filename*=UTF-8''{quote(posixpath.basename(name), safe='')}"
    return Response(content, 200, {"content-disposition": disposition}, "application/octet-stream")


@router.post("/review/run")
def run(
    request: Request, site: TheSite, who: Staff, _: SignedForm, attempt: int, file: str
) -> Response:
    known = _attempt(site, who, attempt)
    if not any(view.name == file and view.can_run for view in site.views.work(known).views):
        raise Refused(404, msg("server.not-found"))
    try:
        report = site.runs.start(known.graded_digest, site.book.files(known), file)
    except RunUnderWay:
        return _report(request, known, RunReport(file, ending=msg("viewing.run.busy")), status=409)
    log("staff.ran", name=who.name, attempt=attempt)
    return _report(request, known, report)


@router.get("/review/run")
def run_state(
    request: Request, site: TheSite, who: Staff, attempt: int, file: str, seen: int = 0
) -> Response:
    """What a run has shown since the first `seen` outputs. It starts nothing."""
    known = _attempt(site, who, attempt)
    report = site.runs.report(known.graded_digest, file)
    if report is None:
        raise Refused(404, msg("server.not-found"))
    return _report(request, known, report, seen)


def _attempt(site: Site, who: Identity, number: int) -> Attempt:
    attempt = site.book.attempt(number) if 0 < number < 2**63 else None
    if attempt is None or not sees(site, who, *attempt.students):
        raise Refused(404, msg("server.not-found"))
    return attempt


def _report(
    request: Request, attempt: Attempt, report: RunReport, seen: int = 0, status: int = 200
) -> Response:
    ending = report.ending  # first, or the last outputs could be missed
    return page(
        request,
        "server/run.html",
        status,
        authors=attempt.submission.authors,  # whose names anonymous marking takes out
        ending=ending,
        outputs=list(report.outputs),
        seen=max(seen, 0),
        notes=list(report.notes),
        seconds=limits.RUN_SECONDS,
    )
