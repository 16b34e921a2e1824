"""Answers for a browser, and the words of a refusal for a browser or a program."""

from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from grader.feedback.rendering import render
from grader.server.addresses import without_prefix
from grader.server.anonymity.outgoing import masked_context
from grader.server.refusals import Refused
from grader.server.rights import is_anonymous
from grader.server.sessions import identity_of
from grader.server.site import Site

FOR_PROGRAMS = ("/hooks/", "/status/", "/healthz")


def page(
    request: Request, template: str, /, status: int = 200, frame: str | None = None, **context: Any
) -> HTMLResponse:
    site: Site = request.app.state.site
    who = identity_of(request)
    title = site.rubric.settings.title
    # A launch knows the visitor's language before they have a session.
    words = site.words(getattr(request.state, "language", who.language if who else None))
    shared = {"who": who, "title": title, "local": site.local, "at": site.at, "labs": site.labs}
    anonymous = who is not None and is_anonymous(site, who)
    if who and anonymous:
        context = masked_context(site, who, context)
    html = render(template, words, anonymous=anonymous, **(shared | context))
    return framed(html, (who.frame if who else "") if frame is None else frame, status)


def framed(html: str, ancestors: str, status: int = 200) -> HTMLResponse:
    """The rest of the policy is in the page itself, where `frame-ancestors` cannot be."""
    policy = "frame-ancestors " + (ancestors or "'none'")
    return HTMLResponse(html, status, {"content-security-policy": policy})


def go_to(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


def refusal(request: Request, refused: Refused) -> Response:
    site: Site = request.app.state.site
    response: Response
    if without_prefix(request.url.path).startswith(FOR_PROGRAMS):
        body = {"error": site.words().plain(refused.message), "code": refused.message.id}
        response = JSONResponse(body, refused.status)
    else:
        frame = "*" if refused.frame is None else refused.frame
        response = page(request, "server/refused.html", refused.status, frame, refused=refused)
    if refused.retry_after:
        response.headers["retry-after"] = str(refused.retry_after)
    return response
