"""HTTP for both systems: retries, throttling, size limits, and a token that stays with its site."""

import functools
import io
import ssl
import time
from collections.abc import Callable, Mapping
from typing import IO, Any, TypeVar

import httpx
import msgspec

from grader import __version__
from grader.errors import GraderFault, UserError
from grader.intake.limits import MB
from grader.support.hosts import is_loopback

T = TypeVar("T")

TRIES = 6
LONGEST_PAUSE = 120.0
MAX_REDIRECTS = 5
MAX_REPLY = 200 * MB
MAX_ERROR = 1 * MB
LOW_ALLOWANCE = 100.0
"""Of Canvas's `X-Rate-Limit-Remaining`, below which requests are spaced out."""
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout)


class Refused(GraderFault):
    """The LMS has answered, and is done with the request. After another fault it may not be."""


class Down(Refused):
    """It did nothing, and is unlikely to do more with the next request."""


class Reply(msgspec.Struct, frozen=True):
    response: httpx.Response
    body: bytes
    """Empty if it went to a file."""


def origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def is_private(url: httpx.URL) -> bool:
    """Whether nobody on the network can read what is sent there."""
    return url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))


class Web:
    """One request at a time, which is what both systems ask of a client."""

    def __init__(
        self, site: str, token: str, *, bearer: bool, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.site = httpx.URL(site)
        self._token, self._bearer, self._sleep = token, bearer, sleep
        self._client = httpx.Client(
            timeout=httpx.Timeout(120, connect=15),
            headers={"User-Agent": f"mlp-grader/{__version__}"},
            verify=_trusted(),
            trust_env=not is_loopback(self.site.host),
        )

    def close(self) -> None:
        self._client.close()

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
        limit: int = MAX_REPLY,
    ) -> Reply:
        """The token goes in a header or in `token_field` of the body, never in an address.

        What is not `repeatable` is sent again only when it is certain that nothing was done.
        With `follow`, a redirection is followed by a GET, which leaves the body behind.
        """
        target = self._resolve(self.site, url)
        if token_field:
            self.require_own(url)
            form = {**(form or {}), token_field: self._token}
        for _ in range(MAX_REDIRECTS + 1):
            signed = self._bearer and not anonymous and origin(target) == origin(self.site)
            request = self._client.build_request(
                method,
                target,
                data=form,
                files={"file": file} if file else None,
                headers={"Authorization": f"Bearer {self._token}"} if signed else None,
            )
            reply = self._insist(request, repeatable, into, limit)
            if not reply.response.has_redirect_location:
                return reply
            target = self._resolve(target, reply.response.headers["Location"])
            if not follow:
                raise Refused(
                    f"{self.site.host} redirects to {self._shown(target)}: "
                    "give the address that your browser shows once you are logged in."
                )
            method, form, file, anonymous = "GET", None, None, False
        raise Refused(f"{self.site.host} redirects without end.")

    def require_own(self, url: str) -> None:
        target = self._resolve(self.site, url)
        if origin(target) != origin(self.site):
            raise Refused(
                f"{self.site.host} points to {self._shown(target)}, where the token must not go. "
                "If that is the site's real address, give it instead."
            )

    def parse(self, reply: Reply, shape: type[T]) -> T:
        """The JSON of a successful reply."""
        self.check(reply)
        try:
            return msgspec.json.decode(reply.body, type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise GraderFault(
                f"{self._shown(reply.response.url)} did not answer as its API should "
                f"({self.quote(str(error))}). Is a login page or a proxy in the way?"
            ) from None

    def check(self, reply: Reply) -> None:
        response = reply.response
        if not response.is_success:
            is_json = "json" in response.headers.get("Content-Type", "")
            said = self.quote(reply.body.decode(errors="replace")) if is_json else ""
            kind = Refused if response.is_client_error else GraderFault
            raise kind(f"{response.url.host} answered {response.status_code} {said}".strip())

    def quote(self, text: str) -> str:
        """The LMS's own words, which may repeat what it was sent."""
        return " ".join(text.replace(self._token, "…").split())[:300]

    def _shown(self, url: httpx.URL) -> str:
        return self.quote(f"{url.scheme}://{url.netloc.decode()}{url.path}")

    def _resolve(self, base: httpx.URL, url: str) -> httpx.URL:
        try:
            target = base.join(url)
        except (httpx.InvalidURL, ValueError):
            raise Refused(f"{self.site.host} gave an address that is not valid.") from None
        if not is_private(target) or (target.scheme == "http" and self.site.scheme == "https"):
            raise Refused(f"{self.site.host} points to {self._shown(target)}, which is not https.")
        if origin(target) != origin(self.site) and self._token in str(target):
            raise Refused(f"{self.site.host} put the token in an address of {target.host}.")
        return target

    def _insist(
        self, request: httpx.Request, repeatable: bool, into: IO[bytes] | None, limit: int
    ) -> Reply:
        for tried in range(1, TRIES + 1):
            pause = 2.0 ** (tried - 1)
            try:
                reply = self._send(request, into, limit)
            except httpx.RequestError as error:
                cause = self.quote(str(error)) or type(error).__name__
                if not repeatable and not isinstance(error, NEVER_SENT):
                    raise GraderFault(f"{request.url.host} did not answer ({cause}).") from None
                if "CERTIFICATE_VERIFY_FAILED" in cause:
                    raise Down(
                        f"The certificate of {request.url.host} is not trusted ({cause}). "
                        "If your institution signs its own, name its file in SSL_CERT_FILE."
                    ) from None
            else:
                status, headers = reply.response.status_code, reply.response.headers
                throttled = status == 429 or (status == 403 and b"Rate Limit Ex" in reply.body)
                if not throttled and not (repeatable and status in (502, 503, 504)):
                    allowance = _number(headers.get("X-Rate-Limit-Remaining"), LOW_ALLOWANCE)
                    if allowance < LOW_ALLOWANCE:
                        self._sleep(1)
                    return reply
                cause = "too many requests" if throttled else f"status {status}"
                pause = max(pause, _number(headers.get("Retry-After"), 0))
            if tried == TRIES or pause > LONGEST_PAUSE:
                break
            self._sleep(pause)
        raise Down(f"{request.url.host} cannot be reached ({cause}). Nothing is lost: try later.")

    def _send(self, request: httpx.Request, into: IO[bytes] | None, limit: int) -> Reply:
        response = self._client.send(request, stream=True)
        try:
            kept = io.BytesIO()
            sink = into if into and response.is_success else kept
            sink.seek(0)
            sink.truncate()
            for chunk in response.iter_bytes():
                sink.write(chunk)
                if sink.tell() > (limit if response.is_success else MAX_ERROR):
                    raise GraderFault(f"{request.url.host} sent more than was expected.")
            return Reply(response, kept.getvalue())
        finally:
            response.close()


@functools.cache
def _trusted() -> ssl.SSLContext:
    """The usual authorities, or those of SSL_CERT_FILE. They are slow to load."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise UserError(f"SSL_CERT_FILE must name a file of PEM certificates: {error}.") from None


def _number(text: str | None, default: float) -> float:
    try:
        return float(text or "")
    except ValueError:
        return default
