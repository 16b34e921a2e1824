"""A student's own pages: hand in, watch the progress, read the feedback."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from grader.feedback import student_page
from grader.feedback.student import Feedback
from grader.gradebook import Attempt
from grader.intake.limits import MB
from grader.marking.regrades import request_window
from grader.results import Author, Submission, msg
from grader.scoring import Grade, days_late, is_released, score
from grader.server.pages import framed, go_to, page
from grader.server.refusals import Refused
from grader.server.sessions import Identity, Student, check_csrf
from grader.server.site import Site, TheSite
from grader.server.uploads import (
    accept,
    as_shown,
    as_shown_alone,
    files_of,
    policy_refusal,
    too_many,
)

router = APIRouter()


@router.get("/me")
def home(request: Request, site: TheSite, who: Student) -> Response:
    return _home(request, site, who)


@router.post("/me")
async def hand_in(request: Request, site: TheSite, who: Student) -> Response:
    try:
        earlier = await run_in_threadpool(site.book.attempts_of, who.id)
        if refused := policy_refusal(site, earlier):
            raise refused
        files = files_of(await _sent_files(request, site))
        author = Author(who.id, who.name)
        attempt = await run_in_threadpool(accept, site, author, files, datetime.now(UTC))
    except Refused as refused:
        return await run_in_threadpool(_home, request, site, who, refused)
    return go_to(site.at(f"/me/{attempt.id}"))


@router.get("/me/{number}")
def attempt_page(request: Request, site: TheSite, who: Student, number: str) -> Response:
    attempt = own_attempt(site, who, number)
    if attempt.state != "graded":
        return page(
            request, "server/progress.html", attempt=attempt, **_progress(site, who, attempt)
        )
    grade = site.book.grade(who.id, attempt.id)
    feedback = Feedback(site.rubric, as_shown_alone(site, grade))
    form = _request_form(site, grade, f"/me/{attempt.id}")
    return page(request, "server/feedback.html", feedback=feedback, request_form=form)


@router.get("/me/{number}/state")
def attempt_state(site: TheSite, who: Student, number: str) -> dict[str, object]:
    attempt = own_attempt(site, who, number)
    return {"done": attempt.state == "graded", **_progress(site, who, attempt)}


@router.get("/feedback/{token}")
def feedback(site: TheSite, token: str) -> Response:
    """For whoever holds the address. The page has no button, so any LMS may frame it."""
    grade = site.book.grade(*feedback_holder(site, token))
    form = _request_form(site, grade, f"/feedback/{token}")
    return framed(student_page(site.rubric, as_shown_alone(site, grade), request_form=form), "*")


def feedback_holder(site: Site, token: str) -> tuple[str, int]:
    """The student and the attempt that the address of a feedback page opens."""
    holder = site.holder("feedback", token)
    if holder is None:
        raise Refused(404, msg("server.not-found"))
    return holder


def _request_form(site: Site, grade: Grade, feedback_path: str) -> str:
    """Where this grade can be questioned. Empty while it cannot."""
    is_open = request_window(site.book, grade, datetime.now(UTC)).refusal is None
    return site.at(f"{feedback_path}/request") if is_open else ""


async def _sent_files(request: Request, site: Site) -> list[tuple[str, bytes]]:
    try:
        async with request.form(max_files=site.config.max_files, max_fields=10) as form:
            check_csrf(request, form)
            sent = (file for file in form.getlist("files") if isinstance(file, UploadFile))
            return [(file.filename, await file.read()) for file in sent if file.filename]
    except HTTPException as error:
        if "Too many files" in error.detail:
            raise too_many(site.config) from None
        raise


def own_attempt(site: Site, who: Identity, number: str) -> Attempt:
    """Another student's attempt is refused just as one that does not exist."""
    for attempt in site.book.attempts_of(who.id):
        if str(attempt.id) == number:
            return attempt
    raise Refused(404, msg("server.not-yours"))


def _progress(site: Site, who: Identity, attempt: Attempt) -> dict[str, Any]:
    words = site.words(who.language).plain
    if attempt.state == "grading":
        return {"progress": words("server.progress.grading")}
    if attempt.state == "failed" or any(x.trouble for x in site.loops if x.name == "grading"):
        return {"progress": words("server.progress.paused")}
    ahead = site.book.queue_length(before=attempt.id)
    text = words.count("server.progress.ahead", ahead) if ahead else words("server.progress.next")
    return {"progress": text}


def _home(request: Request, site: Site, who: Identity, refused: Refused | None = None) -> Response:
    book, settings, now = site.book, site.rubric.settings, datetime.now(UTC)
    attempts = book.attempts_of(who.id)
    if attempts:
        counting = book.grade(who.id)
    else:
        author, decided = Author(who.id), book.decisions([who.id])[who.id]
        counting = score(site.rubric, None, author, Submission((author,)), decided)
    rows = [
        (attempt, Feedback(site.rubric, as_shown(site, book.grade(who.id, attempt.id))))
        for attempt in reversed(attempts[-50:])
    ]
    return page(
        request,
        "server/me.html",
        refused.status if refused else 200,
        refused=refused,
        barred=policy_refusal(site, attempts),
        rows=rows,
        used=len(attempts),
        policy=settings.policy,
        due=counting.due,
        is_late=days_late(settings.lateness, counting.due, now) > 0,
        # Which attempt is the best tells of hidden results.
        released=is_released(settings, counting, now),
        counting=counting.attempt,
        config=site.config,
        megabytes=site.config.max_upload // MB,
    )
