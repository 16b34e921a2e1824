"""Requests to a platform's services, with the access tokens that they need."""

import time
import uuid
from collections.abc import Sequence

from grader.gradebook import Gradebook
from grader.gradebook.lti import Platform
from grader.lms.lti.claims import Claims
from grader.lms.lti.keys import signed
from grader.support.http import HttpClient, HttpReply, RequestFailed, RequestRefused

ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


class _Grant(Claims, frozen=True):
    access_token: str
    expires_in: float = 0


class AccessTokens:
    """Keeps each token for as long as it lasts, by registration: schools may share an issuer."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._tokens: dict[tuple[Platform, str], tuple[str, float]] = {}

    def request(
        self,
        client: HttpClient,
        platform: Platform,
        scopes: Sequence[str],
        address: str,
        kind: str,
        content: bytes | None = None,
    ) -> HttpReply:
        """Get a document of this media type, or post `content` as one."""
        key = platform, " ".join(sorted(scopes))
        token, expires = self._tokens.get(key, ("", 0.0))
        is_kept = time.time() < expires
        if not is_kept:
            grant = self._ask(client, *key)
            token = grant.access_token
            self._tokens[key] = token, time.time() + grant.expires_in - 60
        reads = content is None
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": kind if reads else "application/json",
        }
        if not reads:
            headers["Content-Type"] = kind
        reply = client.request(
            "GET" if reads else "POST", address, headers=headers, content=content, repeatable=reads
        )
        if reply.status == 401 and is_kept:  # the LMS may have dropped it before its time
            self._tokens.pop(key, None)
            return self.request(client, platform, scopes, address, kind, content)
        return reply

    def _ask(self, client: HttpClient, platform: Platform, scope: str) -> _Grant:
        now = int(time.time())
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.audience or platform.token_url,
            "iat": now - 5,
            "exp": now + 60,
            "jti": str(uuid.uuid4()),
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": ASSERTION,
            "client_assertion": signed(self._book, claims),
            "scope": scope,
        }
        try:
            return client.request("POST", platform.token_url, form=form).parse(_Grant)
        except RequestFailed as failure:  # whatever became of it, the request itself has not left
            cause = f"no access token: {failure}"
            raise RequestRefused(cause, retry_after=failure.retry_after) from None
