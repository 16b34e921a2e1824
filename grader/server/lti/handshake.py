"""The OpenID Connect login and the launch that answers it, on pylti1p3.

The library keeps no login apart from another, and lets each be used many times. Here a login is
one record, which ties a state, a nonce, a browser and a platform together, and is taken once.
"""

import secrets
from collections.abc import Mapping
from typing import Any, Self

import jwt
import msgspec
import requests
from jwcrypto.common import JWException
from pylti1p3.cookie import CookieService
from pylti1p3.exception import LtiException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration
from pylti1p3.request import Request
from pylti1p3.session import SessionService

from grader.gradebook import Gradebook
from grader.results import Message, Record, msg
from grader.server.logs import log
from grader.server.lti.claims import Launch
from grader.server.lti.keys import PlatformKeys, registration
from grader.server.lti.registry import Platform, find_platform
from grader.server.lti.tickets import Tickets
from grader.server.lti.transport import explain
from grader.server.refusals import Refused
from grader.server.site import same

CLOCK_SKEW_SECONDS = 60


def refused(status: int, message: Message, detail: str) -> Refused:
    """With a detail, in English, that the visitor can pass on to staff."""
    log("lti.refused", "warning", why=message.id, detail=detail[:300])
    return Refused(status, msg("lti.refused.detail", message=message, detail=detail[:300]))


class Login(Record, frozen=True):
    platform: Platform
    nonce: str
    browser: str
    """A secret that only the browser which began the login has. Never empty."""
    storage: str
    """The LMS's frame that keeps that secret, where the browser takes no cookie."""


class Handshakes:
    def __init__(self, book: Gradebook, launch_url: str) -> None:
        self._book, self._launch_url = book, launch_url
        self._logins: Tickets[Login] = Tickets()
        self._keys = PlatformKeys()

    def platform_of(self, fields: Mapping[str, str]) -> Platform:
        issuer, client_id = fields.get("iss", ""), fields.get("client_id", "")
        if not issuer or not fields.get("login_hint"):
            raise Refused(400, msg("lti.refused.not-from-lms"))
        if platform := find_platform(self._book, issuer, client_id):
            return platform
        raise refused(403, msg("lti.refused.unknown-lms"), f"issuer {issuer}, client {client_id}")

    def begin(self, fields: Mapping[str, str], browser: str, storage: str = "") -> tuple[str, str]:
        """A new state, and the address at the platform to which the browser takes it."""
        login = Login(self.platform_of(fields), secrets.token_urlsafe(24), browser, storage[:100])
        ticket = self._logins.issue(login)
        known = registration(self._book, login.platform)
        request = _Login(_Fields(fields), known, ticket, login.nonce)
        return f"state-{ticket}", str(request.get_redirect_object(self._launch_url))

    def stored_login(self, state: str) -> Login | None:
        """That login, if it is open and its secret has to be fetched from the LMS's page."""
        login = self._logins.peek(state.removeprefix("state-"))
        return login if login and login.storage else None

    def finish(self, fields: Mapping[str, str], browser: str) -> tuple[Platform, Launch]:
        login = self._logins.take(fields.get("state", "").removeprefix("state-"))
        if "error" in fields:
            said = f"{fields['error']} {fields.get('error_description', '')}"
            raise refused(403, msg("lti.refused.by-lms"), said.strip())
        if login is None:
            raise Refused(403, msg("lti.refused.used"))
        if not same(browser, login.browser):
            raise Refused(403, msg("lti.refused.other-browser"))
        known = registration(self._book, login.platform)
        try:
            claims = _Launch(_Fields(fields), known, login, self._keys).get_launch_data()
            return login.platform, msgspec.convert(claims, Launch)
        except (LtiException, jwt.PyJWTError, JWException, msgspec.ValidationError) as error:
            raise refused(403, msg("lti.refused.invalid"), str(error)) from error
        except (AttributeError, TypeError) as error:  # the library trusts the token's shape
            raise refused(403, msg("lti.refused.invalid"), "Malformed token") from error


class _Fields(Request):
    def __init__(self, fields: Mapping[str, str]) -> None:
        self._fields = fields

    @property
    def session(self) -> dict[str, Any]:
        """What the library would store, personal data included, is dropped."""
        return {}

    def is_secure(self) -> bool:
        return True

    def get_param(self, key: str) -> str:
        return self._fields.get(key, "")


class _NoCookies(CookieService):
    """The library's would be one for each login, and pile up in the browser."""

    def get_cookie(self, name: str) -> None:
        return None

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        return None


class _Login(OIDCLogin[Any, Any, Any, Any, str]):
    def __init__(self, fields: _Fields, known: Registration, ticket: str, nonce: str) -> None:
        services = {"session_service": SessionService(fields), "cookie_service": _NoCookies()}
        super().__init__(fields, None, **services)  # type: ignore[arg-type]
        self._known, self._ticket, self._nonce = known, ticket, nonce

    def get_redirect(self, url: str) -> Any:
        """The bare address, since it may go in a page as well as in a redirection."""
        return url

    def validate_oidc_login(self) -> Registration:
        return self._known

    def _get_uuid(self) -> str:
        return self._ticket

    def _generate_nonce(self) -> str:
        return self._nonce


class _Launch(MessageLaunch[Any, Any, Any, Any]):
    """Checks a token against the one login that it answers."""

    def __init__(
        self, fields: _Fields, known: Registration, login: Login, keys: PlatformKeys
    ) -> None:
        super().__init__(
            fields, None, session_service=SessionService(fields), cookie_service=_NoCookies()
        )
        self._registration, self._login, self._keys = known, login, keys

    def _get_request_param(self, key: str) -> str:
        return str(self._request.get_param(key))

    def validate(self) -> Self:
        """The state was checked with the login. The deployment is checked with the course."""
        self._validated = True
        self.validate_jwt_format().validate_jwt_signature().validate_nonce().validate_message()
        return self

    def fetch_public_key(self, key_set_url: str) -> Any:
        try:
            keys = self._keys.holding(self._jwt["header"].get("kid"), key_set_url)
        except (requests.RequestException, msgspec.DecodeError) as error:
            raise refused(502, msg("lti.refused.lms-down"), explain(error)) from error
        return msgspec.to_builtins(keys)

    def validate_jwt_signature(self) -> Self:
        """Unlike the library's, it fixes the algorithm, needs an expiry and reads all of `aud`."""
        platform = self._login.platform
        claims = jwt.decode(
            self._get_id_token(),
            self.get_public_key()[0],
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=[platform.issuer],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat"]},
        )
        alone = claims["aud"] in (platform.client_id, [platform.client_id])
        if claims.get("azp", platform.client_id if alone else None) != platform.client_id:
            raise LtiException("The token was issued to another tool")
        return self

    def validate_nonce(self) -> Self:
        if self._get_jwt_body().get("nonce") != self._login.nonce:
            raise LtiException("The nonce is not that of this login")
        return self
