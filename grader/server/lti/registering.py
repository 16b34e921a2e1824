"""The routes that an LMS's administrator uses."""

from typing import Any

from fastapi import APIRouter, Request, Response

from grader.errors import UserError
from grader.lms.lti import registry
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.handshake import LtiRefusal
from grader.lms.lti.keys import public_key
from grader.lms.lti.registration import register
from grader.lms.lti.tool import Tool
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import page
from grader.server.refusals import Refused
from grader.server.site import TheSite

router = APIRouter(prefix="/lti", include_in_schema=False)


@router.get("/jwks")
def public_keys(site: TheSite) -> dict[str, Any]:
    return {"keys": [public_key(site.book)]}


@router.get("/{lms}.json")
def settings_for(site: TheSite, lms: str) -> dict[str, Any]:
    """What an LMS reads to fill in a registration by hand."""
    settings = dialect_of(lms).settings
    if settings is None:
        raise Refused(404, msg("server.not-found"))
    return settings(Tool.of(site.book, site.config.url))


@router.get("/register/{invitation}")
def dynamic_registration(request: Request, site: TheSite, invitation: str) -> Response:
    """Without an invitation, the server fetches no address that a visitor names."""
    book = site.book
    if not registry.is_valid(book, "platform", invitation):
        raise Refused(403, msg("lti.refused.invitation"))
    address = request.query_params.get("openid_configuration")
    token = request.query_params.get("registration_token", "")
    if not address:
        raise Refused(400, msg("lti.refused.paste"))
    try:
        platform = register(book, Tool.of(book, site.config.url), address, token)
    except UserError as error:
        raise LtiRefusal(502, msg("lti.refused.registration"), str(error)) from error
    registry.spend(book, "platform", invitation)
    log("lti.registered", issuer=platform.issuer, client=platform.client_id)
    return page(request, "lti/registered.html", frame="*", who=None, platform=platform)
