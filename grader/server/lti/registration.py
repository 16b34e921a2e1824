"""How an LMS learns of the tool: by dynamic registration, or from settings that a person copies."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from msgspec import field
from msgspec.structs import replace
from pylti1p3.dynamic_registration import DynamicRegistration
from pylti1p3.exception import LtiException

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.results import Record
from grader.server.lti.claims import SCOPES, SPEC, Claims, Product
from grader.server.lti.registry import Platform, add_platform, check_addresses, find_platform
from grader.server.lti.transport import Transport, explain, origin

CANVAS = "https://canvas.instructure.com"
CANVAS_SIGN_ON = "https://sso.canvaslms.com"
PLACEMENT = "assignment_selection"


class Tool(Record, frozen=True):
    """This server, as an LMS sees it."""

    address: str
    title: str

    @classmethod
    def of(cls, book: Gradebook, address: str) -> "Tool":
        settings = book.rubric.settings
        return cls(address.rstrip("/"), settings.title.say(settings.language))

    def url(self, page: str) -> str:
        return f"{self.address}/lti/{page}"

    @property
    def domain(self) -> str:
        return urlsplit(self.address).netloc


def moodle(site: str, client_id: str) -> Platform:
    site = site.strip().rstrip("/")
    addresses = (f"{site}/mod/lti/{page}.php" for page in ("auth", "token", "certs"))
    auth, token, keys = addresses
    return Platform(site, client_id, auth, token, keys)


def canvas(site: str, client_id: str) -> Platform:
    """`site` is that of a self-hosted Canvas. Those that Instructure hosts share their settings."""
    site = site.strip().rstrip("/")
    hosted = not site or (urlsplit(site).hostname or "").endswith(".instructure.com")
    issuer, base = (CANVAS, CANVAS_SIGN_ON) if hosted else (site, site)
    if hosted and (stage := next((s for s in ("beta", "test") if f".{s}." in site), None)):
        issuer = issuer.replace("canvas.", f"canvas.{stage}.")
        base = base.replace("sso.", f"sso.{stage}.")
    auth, keys = f"{base}/api/lti/authorize_redirect", f"{base}/api/lti/security/jwks"
    return Platform(issuer, client_id, auth, f"{base}/login/oauth2/token", keys)


def canvas_settings(tool: Tool) -> dict[str, Any]:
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


def register(book: Gradebook, tool: Tool, fields: Mapping[str, str]) -> Platform:
    """Answer an LMS's request to register. The caller has checked the invitation."""
    try:
        platform: Platform = _Registration(tool, fields).register()  # type: ignore[assignment]
    except (
        requests.RequestException,
        LtiException,
        msgspec.DecodeError,
        AssertionError,
        TypeError,
    ) as error:
        raise UserError(explain(error)) from error
    known = find_platform(book, platform.issuer, platform.client_id)
    if known and replace(known, id=0) != platform:
        raise UserError("this issuer and client id are already registered, with other addresses")
    add_platform(book, platform)
    return platform


class _Configuration(Claims, frozen=True, kw_only=True):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: Product = field(name=SPEC + "lti-platform-configuration")


class _Client(Claims, frozen=True):
    client_id: str


class _Registration(DynamicRegistration):
    _platform: _Configuration

    def __init__(self, tool: Tool, fields: Mapping[str, str]) -> None:
        self._tool, self._fields = tool, fields

    def get_request_session(self) -> Transport:
        return Transport()

    def get_openid_configuration_endpoint(self) -> str:
        return self._fields["openid_configuration"]

    def get_registration_token(self) -> Any:
        return self._fields.get("registration_token")

    def get_openid_configuration(self) -> dict[str, Any]:
        address, token = self.get_openid_configuration_endpoint(), self.get_registration_token()
        with Transport() as transport:
            # Canvas wants the token here too.
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            response = transport.get(address, headers=headers)
        response.raise_for_status()
        found = self._platform = msgspec.json.decode(response.content, type=_Configuration)
        endpoints = found.authorization_endpoint, found.token_endpoint, found.jwks_uri
        check_addresses(found.issuer, *endpoints)
        # Otherwise any site could take a real LMS's name, and so its students' identities.
        if origin(address) != origin(found.issuer):
            raise UserError(
                f"{origin(address)} claims to be {found.issuer}. "
                "If that is right, register it with `grader lti add`"
            )
        return dict(response.json())

    def lti_registration_data(self) -> dict[str, Any]:
        tool = self._tool
        selection = {
            "type": "LtiDeepLinkingRequest",
            "target_link_uri": tool.url("select"),
            "label": tool.title,
        }
        settings = {
            "domain": tool.domain,
            "target_link_uri": tool.url("launch"),
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            "messages": [selection],
        }
        if self._platform.product.product_family_code == "canvas":
            settings["messages"] = [{**selection, "placements": [PLACEMENT]}]
            settings[f"{CANVAS}/lti/privacy_level"] = "name_only"
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": tool.title,
            "initiate_login_uri": tool.url("login"),
            "redirect_uris": [tool.url("launch")],
            "jwks_uri": tool.url("jwks"),
            "scope": " ".join(SCOPES),
            SPEC + "lti-tool-configuration": settings,
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> Platform:
        found = self._platform
        # Canvas names its bare host as the authorization server, and takes the token address.
        is_canvas = found.product.product_family_code == "canvas"
        return Platform(
            found.issuer,
            msgspec.convert(openid_registration, _Client).client_id,
            found.authorization_endpoint,
            found.token_endpoint,
            found.jwks_uri,
            "" if is_canvas else found.authorization_server or "",
        )
