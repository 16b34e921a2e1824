"""Requests to one LMS site, with a token that never goes anywhere else."""

from collections.abc import Mapping
from typing import IO, Any

import httpx

from grader.messages import tell
from grader.support.http import HttpClient, HttpReply, RequestRefused, is_secure, origin

MAX_REDIRECTS = 5


class LmsSite:
    """One request at a time, which is what an LMS asks of a client."""

    def __init__(self, client: HttpClient, address: str, token: str, *, bearer: bool) -> None:
        """With `bearer`, the token goes in a header of each request to the site."""
        self.client, self.address = client, httpx.URL(address)
        self._token, self._bearer = token, bearer

    def request(
        self,
        method: str,
        url: str,
        *,
        form: Mapping[str, Any] | None = None,
        token_field: str = "",
        file: tuple[str, bytes, str] | None = None,
        anonymous: bool = False,
        repeatable: bool = True,
        follow: bool = False,
        into: IO[bytes] | None = None,
        limit: int | None = None,
    ) -> HttpReply:
        """The token goes in a header or in `token_field` of the body, never in an address.

        With `follow`, a redirection is followed by a GET, which leaves the body behind.
        """
        target = self._resolve(self.address, url)
        if token_field:
            self.require_own(url)
            form = {**(form or {}), token_field: self._token}
        for _ in range(MAX_REDIRECTS + 1):
            signed = self._bearer and not anonymous and self._is_own(target)
            reply = self.client.request(
                method,
                str(target),
                headers={"Authorization": f"Bearer {self._token}"} if signed else None,
                form=form,
                file=file,
                repeatable=repeatable,
                into=into,
                limit=limit,
            )
            if not reply.response.has_redirect_location:
                return reply
            target = self._resolve(target, reply.response.headers["Location"])
            if not follow:
                raise self._refusal(tell("syncing.redirects", target=self._shown(target)))
            method, form, file, anonymous = "GET", None, None, False
        raise self._refusal(tell("syncing.redirects-for-ever"))

    def require_own(self, url: str) -> None:
        target = self._resolve(self.address, url)
        if not self._is_own(target):
            raise self._refusal(tell("syncing.other-site", target=self._shown(target)))

    def _is_own(self, url: httpx.URL) -> bool:
        return origin(str(url)) == origin(str(self.address))

    def _shown(self, url: httpx.URL) -> str:
        return self.client.quote(f"{url.scheme}://{url.netloc.decode()}{url.path}")

    def _resolve(self, base: httpx.URL, url: str) -> httpx.URL:
        try:
            target = base.join(url)
        except (httpx.InvalidURL, ValueError):
            raise self._refusal(tell("syncing.invalid-address")) from None
        if not is_secure(str(target)) or (target.scheme, self.address.scheme) == ("http", "https"):
            raise self._refusal(tell("syncing.not-https", target=self._shown(target)))
        if not self._is_own(target) and self._token in str(target):
            raise self._refusal(tell("syncing.token-in-address", host=target.host))
        return target

    def _refusal(self, what: str) -> RequestRefused:
        return RequestRefused(f"{self.address.host} {what}")
