"""The HTTP client for every request to an LMS or a webhook, and the rule for trying again.

It refuses an address that is not encrypted, follows no redirection, and bounds each answer's size
and time. Its errors name the host but not the address, which may hold a password or a token.
"""

import functools
import io
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO, Any, Self, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from grader import __version__
from grader.errors import GraderFault, UserError
from grader.messages import Message, msg
from grader.support.hosts import is_loopback

T = TypeVar("T")

SILENCE = 10.0
MAX_ERROR = 2**20
"""Bytes in an answer that is no success."""
LONGEST_PAUSE = 300.0
LONGEST_ASKED = 3600.0
LONGEST_SLEEP = 120.0
"""A request gives up rather than wait longer than this for its next try."""
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout)


class RequestFailed(GraderFault):
    """A request got no usable answer. It may have taken effect, unless it is `RequestRefused`."""

    def __init__(
        self, cause: Message | str, *, retry_after: float = 0, final: bool = False
    ) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        """Seconds that the other side asked us to wait."""
        self.final = final
        """Trying again is useless until a person has done something."""


class RequestRefused(RequestFailed):
    """The request had no effect, and never will."""


class HostDown(RequestRefused):
    """The request had no effect, and the next one to this host is unlikely to have more."""


class _NotTrusted(HostDown):
    """A few seconds do not mend a certificate, so the request is not repeated."""


def pause_after(failures: int, asked: float = 0) -> float:
    """Seconds until the next try: 1, 2, 4… up to 5 minutes, or `Retry-After` up to an hour."""
    return max(min(2.0 ** min(failures - 1, 20), LONGEST_PAUSE), min(asked, LONGEST_ASKED))


def is_secure(address: str, *, with_login: bool = False) -> bool:
    """Whether nobody on the network can read what goes there: HTTPS, or HTTP to this machine.

    Only `with_login` may it hold `user:password@`, which people can take for the host.
    """
    try:
        parts = urlsplit(address)
        host, _ = parts.hostname, parts.port
    except ValueError:
        return False
    if not host or "\\" in parts.netloc or ("@" in parts.netloc and not with_login):
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host))


def origin(address: str) -> str:
    """The scheme, host and port, as a browser spells them."""
    parts = urlsplit(address)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


@dataclass(frozen=True)
class HttpReply:
    response: httpx.Response
    body: bytes
    """Empty if it went to a file, or was not wanted."""
    quote: Callable[[str], str]

    @property
    def status(self) -> int:
        return self.response.status_code

    @property
    def is_json(self) -> bool:
        return "json" in self.response.headers.get("Content-Type", "")

    @property
    def retry_after(self) -> float:
        asked = self.response.headers.get("Retry-After", "").strip()
        return float(asked) if asked.isdecimal() else 0

    def check(self) -> None:
        """Raises RequestFailed unless the status is a success."""
        response, host = self.response, self.response.url.host
        # Followed, a POST becomes a GET of a sign-in page, whose 200 would pass for success.
        if response.has_redirect_location:
            target = self.quote(response.headers["Location"].partition("?")[0])
            raise RequestRefused(msg("http.redirects", host=host, target=target))
        if not response.is_success:
            said = self.quote(self.body.decode(errors="replace"))
            is_page = said.lower().startswith(("<!doctype", "<html"))
            kind = RequestRefused if response.is_client_error else RequestFailed
            cause = msg(
                "http.answered",
                host=host,
                answer=f"{self.status} {'' if is_page else said}".strip(),
            )
            raise kind(cause, retry_after=self.retry_after, final=self.status == 410)

    def parse(self, shape: type[T]) -> T:
        """The JSON of a successful reply."""
        self.check()
        try:
            return msgspec.json.decode(self.body, type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise RequestFailed(
                msg("http.not-the-api", host=self.response.url.host, error=self.quote(str(error)))
            ) from None


class HttpClient:
    def __init__(
        self,
        *,
        silence: float | None = None,
        deadline: float | None = 20,
        limit: int = 2**20,
        tries: int = 1,
        secret: str = "",
        sleep: Callable[[float], None] = time.sleep,
        is_throttled: Callable[[HttpReply], bool] = lambda _: False,
    ) -> None:
        """A request ends after `silence` seconds without a byte, or `deadline` seconds in all.

        An answer may hold `limit` bytes. `secret` is blanked wherever an answer is quoted.
        `is_throttled` knows the host's own ways of saying 429.
        """
        self._silence, self._deadline = silence or SILENCE, deadline
        self._limit, self._tries = limit, tries
        self._secret, self.sleep, self._is_throttled = secret, sleep, is_throttled
        self._clients: dict[bool, httpx.Client] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for client in self._clients.values():
            client.close()

    def request(
        self,
        method: str,
        address: str,
        *,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, Any] | None = None,
        file: tuple[str, bytes, str] | None = None,
        content: bytes | None = None,
        repeatable: bool = True,
        into: IO[bytes] | None = None,
        limit: int | None = None,
        read: bool = True,
    ) -> HttpReply:
        """Gives the answer whatever its status, unless the host is down or throttles us.

        What is not `repeatable` is sent again only when it is certain that nothing was done.
        A successful body goes `into` a file if one is given. Without `read` no body is read.
        """
        if not is_secure(address, with_login=True):
            raise RequestRefused(msg("http.not-https"))
        files = {"file": file} if file else None
        try:
            client = self._client_for(httpx.URL(address).host)
            request = client.build_request(
                method, address, headers=headers, data=form, files=files, content=content
            )
        except (httpx.InvalidURL, ValueError):
            raise RequestRefused(msg("http.invalid")) from None
        failures = 0
        while True:
            try:
                return self._try(client, request, repeatable, into, limit, read)
            except HostDown as down:
                failures += 1
                pause = pause_after(failures, down.retry_after)
                if (
                    isinstance(down, _NotTrusted)
                    or failures == self._tries
                    or pause > LONGEST_SLEEP
                ):
                    raise
                self.sleep(pause)

    def quote(self, text: str) -> str:
        """The other side's own words, which may repeat what it was sent, on one short line."""
        shown = text.replace(self._secret, "…") if self._secret else text
        return " ".join(shown.split())[:300]

    def _client_for(self, host: str) -> httpx.Client:
        is_remote = not is_loopback(host)  # and so may be behind HTTPS_PROXY
        if is_remote not in self._clients:
            self._clients[is_remote] = httpx.Client(
                timeout=httpx.Timeout(self._silence, connect=min(self._silence, 15)),
                headers={"User-Agent": f"mlp-grader/{__version__}"},
                verify=_trusted(),
                trust_env=is_remote,
            )
        return self._clients[is_remote]

    def _try(
        self,
        client: httpx.Client,
        request: httpx.Request,
        repeatable: bool,
        into: IO[bytes] | None,
        limit: int | None,
        read: bool,
    ) -> HttpReply:
        host, started = request.url.host, time.monotonic()
        try:
            response = client.send(request, stream=True)
            try:
                body = self._read(response, into, limit, started) if read else b""
            finally:
                response.close()
        except httpx.RequestError as error:
            cause = self.quote(str(error)) or type(error).__name__
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                raise _NotTrusted(msg("http.not-trusted", host=host, cause=cause)) from None
            if isinstance(error, NEVER_SENT):
                raise HostDown(msg("http.unreachable", host=host, cause=cause)) from None
            kind = HostDown if repeatable else RequestFailed
            why = msg("http.in-time") if isinstance(error, httpx.TimeoutException) else f"({cause})"
            raise kind(msg("http.no-answer", host=host, why=why)) from None
        reply = HttpReply(response, body, self.quote)
        is_down = repeatable and reply.status in (502, 503, 504)
        if is_down or reply.status == 429 or self._is_throttled(reply):
            try:
                reply.check()
            except RequestFailed as failure:
                raise HostDown(str(failure), retry_after=failure.retry_after) from None
        return reply

    def _read(
        self, response: httpx.Response, into: IO[bytes] | None, limit: int | None, started: float
    ) -> bytes:
        kept = io.BytesIO()
        sink = into if into and response.is_success else kept
        most = (self._limit if limit is None else limit) if response.is_success else MAX_ERROR
        sink.seek(0)
        sink.truncate()
        for chunk in response.iter_bytes():
            sink.write(chunk)
            is_late = self._deadline is not None and time.monotonic() > started + self._deadline
            if sink.tell() > most or is_late:
                raise RequestFailed(msg("http.answer-too-long", host=response.url.host))
        return kept.getvalue()


@functools.cache
def _trusted() -> ssl.SSLContext:
    """The usual authorities, or those of SSL_CERT_FILE. They are slow to load."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise UserError(msg("http.bad-certificates", error=str(error))) from None
