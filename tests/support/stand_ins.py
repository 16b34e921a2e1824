"""What the stand-ins for Moodle and Canvas share: a server on loopback, and mishaps on demand."""

import json
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

START = datetime(2030, 3, 1, 12, tzinfo=UTC)
HANG_UP = object()
"""As an answer: close the connection without a word."""


@dataclass
class Request:
    method: str
    path: str
    query: dict
    form: dict
    """In the order sent. A file is its name and its content."""
    headers: dict
    raw: bytes

    def __contains__(self, text):
        return text.encode() in self.raw


@dataclass
class Mishap:
    trigger: str
    answer: object
    after: bool
    times: int


def as_json(value, status=200, **headers):
    headers = {name.replace("_", "-"): text for name, text in headers.items()}
    return status, {"Content-Type": "application/json", **headers}, json.dumps(value).encode()


def redirect(url, status=302):
    return status, {"Location": url}, b""


@dataclass
class Site:
    """`answer` gives a status, headers and a body."""

    now: datetime = START
    requests: list = field(default_factory=list)
    mishaps: list = field(default_factory=list)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def tick(self, **time):
        self.now += timedelta(**time or {"seconds": 1})
        return self.now

    def on(self, trigger, answer, *, after=False, times=1):
        """Answer so to the next requests that hold `trigger`: instead of acting, or `after` it.

        A function is called instead, and the request is then served as usual.
        """
        self.mishaps.append(Mishap(trigger, answer, after, times))

    def serve(self, request):
        self.requests.append(request)
        mishap = next((m for m in self.mishaps if m.times and m.trigger in request), None)
        if mishap is None:
            return self.answer(request)
        mishap.times -= 1
        if callable(mishap.answer):
            served = self.answer(request) if mishap.after else None
            mishap.answer()
            return served or self.answer(request)
        if mishap.after:
            self.answer(request)
        return mishap.answer

    def answer(self, request):
        return 404, {}, b""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        raw = f"{self.requestline}\n{self.headers}".encode() + body
        form = _form(self.headers.get("Content-Type", ""), body)
        path, query = unquote(url.path), parse_qs(url.query)
        answer = self.server.site.serve(Request(self.command, path, query, form, self.headers, raw))
        if answer is HANG_UP:
            self.close_connection = True
            return
        status, headers, content = answer
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client was killed, or had read enough
            self.close_connection = True

    def log_message(self, *_):
        pass


def _form(kind, body):
    if not kind.startswith("multipart/"):
        return {k: v[-1] for k, v in parse_qs(body.decode(), keep_blank_values=True).items()}
    message = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body)
    form = {}
    for part in message.iter_parts():
        content, name = part.get_payload(decode=True), part.get_filename()
        key = part.get_param("name", header="content-disposition")
        form[key] = (name, content) if name else content.decode()
    return form
