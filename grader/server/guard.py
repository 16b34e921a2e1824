"""What every request passes through: limits before its body is read, safe headers, a log line."""

import asyncio
import math
import time
from collections import OrderedDict

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.intake.limits import MB
from grader.results import msg
from grader.server.addresses import without_prefix
from grader.server.config import Config
from grader.server.logs import log
from grader.server.pages import refusal
from grader.server.refusals import Refused
from grader.server.uploads import too_large

UPLOAD_PATHS = ("/hooks/upload", "/me", "/review/export", "/review/student-files")
POLLED = (
    "/healthz",
    "/status/{token}",
    "/me/{number}/state",
    "/review/state",
    "/review/picture",
    "/review/work",
    "/review/run",
    "/review/across-version",
)
MAX_FORM = 1 * MB
UPLOADS_IN_MEMORY = 8
"""All bodies that are on their way may together be as large as so many of the largest."""
SILENCE_SECONDS = 60
LONGEST_BODY_SECONDS = 1200
READS_PER_POST = 10
"""Senders and pages poll, so reading is allowed this many times the rate of posting."""
HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Rate:
    """A token bucket for each address, of which only the most recent are remembered."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count, self._refill = count, count / seconds
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, address: str) -> None:
        now = time.monotonic()
        tokens, then = self._buckets.pop(address, (self._count, now))
        tokens = min(self._count, tokens + (now - then) * self._refill)
        self._buckets[address] = tokens - (tokens >= 1), now
        if len(self._buckets) > 50_000:
            self._buckets.popitem(last=False)
        if tokens < 1:
            wait = math.ceil((1 - tokens) / self._refill)
            raise Refused(429, msg("server.too-fast", seconds=wait), wait)

    def give_back(self, address: str) -> None:
        """Let the last `take` not count."""
        if bucket := self._buckets.get(address):
            self._buckets[address] = bucket[0] + 1, bucket[1]

    def forget(self, address: str) -> None:
        self._buckets.pop(address, None)


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


class Guard:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app, self._config = app, config
        self._posts = Rate(config.posts_per_minute, 60)
        self._reads = Rate(READS_PER_POST * config.posts_per_minute, 60)
        # Base64 takes four bytes for three, and two more a line if it is wrapped.
        self._largest = int(config.max_upload * 1.4) + MAX_FORM
        self._held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope), time.perf_counter()
        is_upload = without_prefix(scope["path"]) in UPLOAD_PATHS
        status, read = 500, 0

        def check_size(size: int) -> None:
            if size > (self._largest if is_upload else MAX_FORM):
                raise too_large(self._config) if is_upload else Refused(413, msg("server.too-long"))

        async def receive_within_limits() -> Message:
            nonlocal read
            left = started + LONGEST_BODY_SECONDS - time.perf_counter()
            try:
                async with asyncio.timeout(min(SILENCE_SECONDS, left)):
                    message = await receive()
            except TimeoutError:
                raise Refused(408, msg("server.cut-short")) from None
            read += len(message.get("body", b""))
            self._held += len(message.get("body", b""))
            check_size(read)
            if read > MAX_FORM and self._held > UPLOADS_IN_MEMORY * self._largest:
                raise Refused(503, msg("server.busy"), 5)
            return message

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            rate = self._reads if request.method in ("GET", "HEAD") else self._posts
            rate.take(address_of(request))
            check_size(int(request.headers.get("content-length", 0)))
            await self._app(scope, receive_within_limits, send_with_headers)
        except Refused as refused:
            await refusal(request, refused)(scope, receive, send_with_headers)
        finally:
            self._held -= read
            # The route's pattern, since the address itself may hold a token.
            route = getattr(scope.get("route"), "path", None)
            if status >= 400 or route not in POLLED:
                ms = round(1000 * (time.perf_counter() - started))
                about = {"method": request.method, "route": route, "status": status, "ms": ms}
                log("request", "info", **about, address=address_of(request))
