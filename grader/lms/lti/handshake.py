"""The OpenID Connect login, and the launch that answers it.

A login is one record, which ties a state, a nonce, a browser and a platform together, and is taken
once.
"""

import hmac
import secrets
from collections.abc import Mapping
from urllib.parse import urlencode

import jwt
import msgspec

from grader.gradebook import Gradebook
from grader.gradebook.lti import Platform
from grader.lms.lti.claims import Launch
from grader.lms.lti.keys import ALGORITHM, PlatformKeys
from grader.lms.lti.registry import find_platform
from grader.lms.lti.tickets import Tickets
from grader.results import Message, Record, msg
from grader.support.http import RequestFailed

CLOCK_SKEW_SECONDS = 60


class LtiRefusal(Exception):
    """A request that is turned down. Its detail, in English, is for staff."""

    def __init__(self, status: int, message: Message, detail: str = "") -> None:
        super().__init__(message.id)
        self.status, self.message, self.detail = status, message, detail[:300]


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
        """The registered platform that asks for this login."""
        issuer, client_id = fields.get("iss", ""), fields.get("client_id", "")
        if not issuer or not fields.get("login_hint"):
            raise LtiRefusal(400, msg("lti.refused.not-from-lms"))
        if platform := find_platform(self._book, issuer, client_id):
            return platform
        raise LtiRefusal(
            403, msg("lti.refused.unknown-lms"), f"issuer {issuer}, client {client_id}"
        )

    def begin(self, fields: Mapping[str, str], browser: str, storage: str = "") -> tuple[str, str]:
        """A new state, and the address at the platform to which the browser takes it."""
        login = Login(self.platform_of(fields), secrets.token_urlsafe(24), browser, storage[:100])
        state, address = self._logins.issue(login), login.platform.auth_url
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": login.platform.client_id,
            "redirect_uri": self._launch_url,
            "state": state,
            "nonce": login.nonce,
            **{hint: fields[hint] for hint in ("login_hint", "lti_message_hint") if hint in fields},
        }
        return state, f"{address}{'&' if '?' in address else '?'}{urlencode(query)}"

    def stored_login(self, state: str) -> Login | None:
        """That login, if it is open and its secret has to be fetched from the LMS's page."""
        login = self._logins.peek(state)
        return login if login and login.storage else None

    def finish(self, fields: Mapping[str, str], browser: str) -> tuple[Platform, Launch]:
        """Take the login that the platform answers, and verify what it says."""
        login = self._logins.take(fields.get("state", ""))
        if "error" in fields:
            said = f"{fields['error']} {fields.get('error_description', '')}"
            raise LtiRefusal(403, msg("lti.refused.by-lms"), said.strip())
        if login is None:
            raise LtiRefusal(403, msg("lti.refused.used"))
        if not hmac.compare_digest(*(s.encode(errors="replace") for s in (browser, login.browser))):
            raise LtiRefusal(403, msg("lti.refused.other-browser"))
        try:
            return login.platform, self._verified(fields.get("id_token", ""), login)
        except (jwt.PyJWTError, msgspec.ValidationError) as error:
            raise LtiRefusal(403, msg("lti.refused.invalid"), str(error)) from error

    def _verified(self, token: str, login: Login) -> Launch:
        """The token's claims. Its deployment is checked later, with its course."""
        platform, kid = login.platform, jwt.get_unverified_header(token).get("kid")
        try:
            key = self._keys.key(kid, platform.keys_url)
        except RequestFailed as error:
            raise LtiRefusal(502, msg("lti.refused.lms-down"), str(error)) from error
        claims = jwt.decode(
            token,
            key,
            algorithms=[ALGORITHM],
            audience=platform.client_id,
            issuer=[platform.issuer],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat"]},
        )
        alone = claims["aud"] in (platform.client_id, [platform.client_id])
        if claims.get("azp", platform.client_id if alone else None) != platform.client_id:
            raise jwt.InvalidTokenError("The token was issued to another tool")
        if claims.get("nonce") != login.nonce:
            raise jwt.InvalidTokenError("The nonce is not that of this login")
        return msgspec.convert(claims, Launch)
