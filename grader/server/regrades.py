"""The page on which a student questions one item of their grade.

They reach it signed in or, where they have no sign-in, from the secret address of their feedback.
"""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.marking import regrades
from grader.marking.subjects import standing_of, subjects_of
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.sessions import AnyForm, SignedForm, Student, identity_of, text_of
from grader.server.site import Site, TheSite
from grader.server.student import feedback_holder, own_attempt
from grader.server.uploads import as_shown

router = APIRouter()


@router.get("/me/{number}/request")
def own_form(request: Request, site: TheSite, who: Student, number: str) -> Response:
    return _page(request, site, who.id, own_attempt(site, who, number).id)


@router.post("/me/{number}/request")
def ask_signed_in(
    request: Request, site: TheSite, who: Student, form: SignedForm, number: str
) -> Response:
    return _ask(request, site, who.id, own_attempt(site, who, number).id, form)


@router.get("/feedback/{token}/request")
def form_by_address(request: Request, site: TheSite, token: str) -> Response:
    return _page(request, site, *feedback_holder(site, token))


@router.post("/feedback/{token}/request")
def ask_by_address(request: Request, site: TheSite, form: AnyForm, token: str) -> Response:
    """The address is the secret, so no other site can forge this form."""
    student, attempt = feedback_holder(site, token)
    if (who := identity_of(request)) and who.role == "staff":
        raise Refused(403, msg("regrade.not-for-staff"))
    return _ask(request, site, student, attempt, form)


def _ask(request: Request, site: Site, student: str, attempt: int, form: FormData) -> Response:
    try:
        regrades.ask(site.book, student, attempt, text_of(form, "item"), text_of(form, "message"))
    except UserError as error:
        return _page(request, site, student, attempt, Refused(422, error.message), form)
    site.changes.notify()
    log("regrade.asked", attempt=attempt)
    return go_to(request.url.path)


def _page(
    request: Request,
    site: Site,
    student: str,
    attempt: int,
    refused: Refused | None = None,
    typed: FormData | None = None,
) -> Response:
    whole = site.book.grade(student, attempt)
    window = regrades.request_window(site.book, whole, datetime.now(UTC))
    subjects = () if window.refusal else subjects_of(whole)
    return page(
        request,
        "server/request.html",
        refused.status if refused else 200,
        grade=as_shown(site, whole),
        rubric=site.rubric,
        window=window,
        subjects=[(subject, standing_of(whole, subject)) for subject in subjects],
        most=regrades.MAX_MESSAGE,
        here=request.url.path,
        back=request.url.path.removesuffix("/request"),
        refused=refused,
        typed=typed or {},
    )
