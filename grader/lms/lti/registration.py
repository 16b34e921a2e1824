"""Dynamic registration: an LMS and the tool tell each other their addresses."""

from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.lti import Platform
from grader.lms.lti.claims import SCOPES, SPEC, Claims, Product
from grader.lms.lti.dialects import Dialect, dialect_of
from grader.lms.lti.registry import add_platform, check_addresses, find_platform
from grader.lms.lti.tool import Tool
from grader.support.http import HttpClient, RequestFailed, origin

TOOL = SPEC + "lti-tool-configuration"


class _Configuration(Claims, frozen=True, kw_only=True):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: Product = field(name=SPEC + "lti-platform-configuration")


class _Registered(Claims, frozen=True, kw_only=True):
    client_id: str
    tool: dict[str, Any] = field(name=TOOL)


def register(book: Gradebook, tool: Tool, address: str, token: str) -> Platform:
    """Register with the LMS whose configuration is at `address`, and store it as a platform.

    The caller has checked the invitation.
    """
    try:
        platform = _exchange(tool, address, token)
    except RequestFailed as error:
        raise UserError(str(error)) from error
    known = find_platform(book, platform.issuer, platform.client_id)
    if known and replace(known, id=0) != platform:
        raise UserError("this issuer and client id are already registered, with other addresses")
    add_platform(book, platform)
    return platform


def _exchange(tool: Tool, address: str, token: str) -> Platform:
    # Some platforms want the token with the first request too.
    headers = {"Accept": "application/json"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    with HttpClient() as client:
        found = client.request("GET", address, headers=headers).parse(_Configuration)
        endpoints = found.authorization_endpoint, found.token_endpoint, found.jwks_uri
        check_addresses(found.issuer, *endpoints)
        # Otherwise any site could take a real LMS's name, and so its students' identities.
        if origin(address) != origin(found.issuer):
            raise UserError(
                f"{origin(address)} claims to be {found.issuer}. "
                "If that is right, register it with `grader lti add`"
            )
        dialect = dialect_of(found.product.family)
        ours = msgspec.json.encode(_description(tool, dialect))
        headers["Content-Type"] = "application/json"
        reply = client.request("POST", found.registration_endpoint, headers=headers, content=ours)
    client_id = reply.parse(_Registered).client_id
    audience = found.authorization_server if dialect.names_its_audience else None
    return Platform(found.issuer, client_id, *endpoints, audience or "")


def _description(tool: Tool, dialect: Dialect) -> dict[str, Any]:
    needs_email = tool.has_roster and "email" in dialect.vouches_for
    selection = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": tool.url("select"),
        "label": tool.title,
        **dialect.selection_fields,
    }
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": tool.title,
        "initiate_login_uri": tool.url("login"),
        "redirect_uris": [tool.url("launch")],
        "jwks_uri": tool.url("jwks"),
        "scope": " ".join(SCOPES),
        TOOL: {
            "domain": tool.domain,
            "target_link_uri": tool.url("launch"),
            "claims": ["iss", "sub", "name", "given_name", "family_name", *["email"] * needs_email],
            "messages": [selection],
            **dialect.tool_fields,
        },
    }
