"""Canvas as an LTI platform."""

from typing import Any
from urllib.parse import urlsplit

from grader.gradebook.lti import Platform
from grader.lms.lti.claims import SCOPES
from grader.lms.lti.dialects import Dialect
from grader.lms.lti.tool import Tool

ISSUER = "https://canvas.instructure.com"
SIGN_ON = "https://sso.canvaslms.com"
PLACEMENT = "assignment_selection"


def platform(site: str, client_id: str) -> Platform:
    """`site` is that of a self-hosted Canvas. Those that Instructure hosts share their settings."""
    site = site.strip().rstrip("/")
    hosted = not site or (urlsplit(site).hostname or "").endswith(".instructure.com")
    issuer, base = (ISSUER, SIGN_ON) if hosted else (site, site)
    if hosted and (stage := next((s for s in ("beta", "test") if f".{s}." in site), None)):
        issuer = issuer.replace("canvas.", f"canvas.{stage}.")
        base = base.replace("sso.", f"sso.{stage}.")
    auth, keys = f"{base}/api/lti/authorize_redirect", f"{base}/api/lti/security/jwks"
    return Platform(issuer, client_id, auth, f"{base}/login/oauth2/token", keys)


def settings(tool: Tool) -> dict[str, Any]:
    """What Canvas reads to fill in a developer key."""
    placement = {
        "placement": PLACEMENT,
        "message_type": "LtiDeepLinkingRequest",
        "target_link_uri": tool.url("select"),
    }
    extension = {
        "platform": "canvas.instructure.com",
        "domain": tool.domain,
        "privacy_level": "name_only",
        "settings": {"text": tool.title, "placements": [placement]},
    }
    return {
        "title": tool.title,
        "description": tool.title,
        "oidc_initiation_url": tool.url("login"),
        "target_link_uri": tool.url("launch"),
        "public_jwk_url": tool.url("jwks"),
        "scopes": SCOPES,
        "extensions": [extension],
    }


DIALECT = Dialect(
    platform=platform,
    settings=settings,
    tool_fields={f"{ISSUER}/lti/privacy_level": "name_only"},
    selection_fields={"placements": [PLACEMENT]},
    # It names its bare host as the authorization server, and takes the token address.
    names_its_audience=False,
    keeps_pending_scores=True,
    adds_comments=True,
    score_fields=lambda is_new: {f"{ISSUER}/lti/submission": {"new_submission": is_new}},
    no_attempt_left=422,
)
