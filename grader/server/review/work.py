"""The routes behind the work on a desk: its pages and pictures, its downloads, and Run it."""

import posixpath
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response

from grader.errors import GraderFault
from grader.feedback.rendering import render
from grader.gradebook import Attempt
from grader.results import msg
from grader.scoring import Grade
from grader.server.logs import log
from grader.server.refusals import Refused
from grader.server.rights import sees
from grader.server.sessions import Identity, SignedForm, Staff
from grader.server.site import Site, TheSite
from grader.viewing import limits
from grader.viewing.model import WorkView
from grader.viewing.notes import notes_of, wanted_by
from grader.viewing.running import RunReport, RunUnderWay
from grader.viewing.work import file_of

# An SVG's own styles and pictures, and still no script or load, should a browser open it alone.
PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

router = APIRouter()


def work_context(site: Site, grade: Grade, attempt: Attempt | None) -> dict[str, Any]:
    """What `server/work.html` needs. `grade` has the flags that this marker may see."""
    try:
        view = site.views.work(attempt, wanted_by(grade)) if attempt else WorkView()
    except GraderFault as fault:  # the rubric is still of use
        view = WorkView(left_out=(msg("viewing.unopened", cause=fault.message),))
    return {
        "view": view,
        "margin_notes": notes_of(grade),
        "uploaded": site.book.file_names(attempt) if attempt else [],
        "most_listed": limits.LISTED,
        "picture_address": site.at.picture,
    }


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
def download(site: TheSite, who: Staff, attempt: int, name: str) -> Response:
    """Only ever as a download of no known type, so that it cannot act as one of our pages."""
    content = file_of(site.book.files(_attempt(site, who, attempt)), name)
    if content is None:
        raise Refused(404, msg("server.not-found"))
    disposition = f"attachment; filename*=UTF-8''{quote(posixpath.basename(name), safe='')}"
    return Response(content, 200, {"content-disposition": disposition}, "application/octet-stream")


@router.post("/review/run")
def run(site: TheSite, who: Staff, _: SignedForm, attempt: int, file: str) -> Response:
    known = _attempt(site, who, attempt)
    if not any(view.name == file and view.can_run for view in site.views.work(known).views):
        raise Refused(404, msg("server.not-found"))
    try:
        report = site.runs.start(known.graded_digest, site.book.files(known), file)
    except RunUnderWay:
        return _report(site, who, RunReport(file, ending=msg("viewing.run.busy")), status=409)
    log("staff.ran", name=who.name, attempt=attempt)
    return _report(site, who, report)


@router.get("/review/run")
def run_state(site: TheSite, who: Staff, attempt: int, file: str, seen: int = 0) -> Response:
    """What a run has shown since the first `seen` outputs. It starts nothing."""
    report = site.runs.report(_attempt(site, who, attempt).graded_digest, file)
    if report is None:
        raise Refused(404, msg("server.not-found"))
    return _report(site, who, report, seen)


def _attempt(site: Site, who: Identity, number: int) -> Attempt:
    attempt = site.book.attempt(number) if 0 < number < 2**63 else None
    if attempt is None or not sees(site, who, *attempt.students):
        raise Refused(404, msg("server.not-found"))
    return attempt


def _report(
    site: Site, who: Identity, report: RunReport, seen: int = 0, status: int = 200
) -> Response:
    ending = report.ending  # first, or the last outputs could be missed
    outputs = list(report.outputs)
    html = render(
        "server/run.html",
        site.words(who.language),
        ending=ending,
        outputs=outputs,
        seen=max(seen, 0),
        notes=list(report.notes),
        seconds=limits.RUN_SECONDS,
    )
    return Response(html, status, media_type="text/html")
