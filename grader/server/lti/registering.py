"""The routes that an LMS's administrator uses."""

from typing import Any

from fastapi import APIRouter, Request, Response

from grader.errors import UserError
from grader.results import msg
from grader.server.logs import log
from grader.server.lti import registry
from grader.server.lti.handshake import refused
from grader.server.lti.keys import key_set
from grader.server.lti.registration import Tool, canvas_settings, register
from grader.server.pages import page
from grader.server.refusals import Refused
from grader.server.site import TheSite

router = APIRouter(prefix="/lti", include_in_schema=False)


@router.get("/jwks")
def public_keys(site: TheSite) -> dict[str, Any]:
    return key_set(site.book)


@router.get("/canvas.json")
def settings_for_canvas(site: TheSite) -> dict[str, Any]:
    return canvas_settings(Tool.of(site.book, site.config.url))


@router.get("/register/{invitation}")
def dynamic_registration(request: Request, site: TheSite, invitation: str) -> Response:
    """Without an invitation, the server fetches no address that a visitor names."""
    book = site.book
    if not registry.is_valid(book, "platform", invitation):
        raise Refused(403, msg("lti.refused.invitation"))
    if not request.query_params.get("openid_configuration"):
        raise Refused(400, msg("lti.refused.paste"))
    try:
        platform = register(book, Tool.of(book, site.config.url), request.query_params)
    except UserError as error:
        raise refused(502, msg("lti.refused.registration"), str(error)) from error
    registry.spend(book, "platform", invitation)
    log("lti.registered", issuer=platform.issuer, client=platform.client_id)
    return page(request, "lti/registered.html", frame="*", who=None, platform=platform)
