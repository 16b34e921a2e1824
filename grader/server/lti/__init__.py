"""The routes of LTI 1.3. The protocol itself is in `grader/lms/lti/`."""

from fastapi import FastAPI, Request, Response

from grader.lms.lti.handshake import LtiRefusal
from grader.results import msg
from grader.server.logs import log
from grader.server.lti import launching, registering
from grader.server.pages import refusal
from grader.server.refusals import Refused
from grader.server.site import Site


def install(app: FastAPI, site: Site) -> None:
    # `grader lti` prints addresses, from another process.
    site.book.put_blob("lti-address", site.config.url.encode(), personal=False)
    app.add_exception_handler(LtiRefusal, _refuse)
    app.include_router(registering.router)
    app.include_router(launching.LaunchRoutes(site).router)


async def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, LtiRefusal)
    words = error.message
    if error.detail:
        log("lti.refused", "warning", why=words.id, detail=error.detail)
        words = msg("lti.refused.detail", message=words, detail=error.detail)
    return refusal(request, Refused(error.status, words))
