"""Requests to a platform. The library's own have no time limit, and follow any redirection."""

import time
from typing import Any
from urllib.parse import urlsplit

import requests

from grader import __version__

SECONDS = 10.0
MAX_BYTES = 2**20
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_secure(address: str) -> bool:
    """HTTPS, or HTTP that stays on this machine."""
    try:
        parts = urlsplit(address)
        host, _ = parts.hostname, parts.port
    except ValueError:
        return False
    if not host or "@" in parts.netloc or "\\" in parts.netloc:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and host in LOOPBACK)


def origin(address: str) -> str:
    """As a browser spells it."""
    parts = urlsplit(address)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


class Transport(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        self.headers["User-Agent"] = f"mlp-grader/{__version__}"

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not is_secure(request.url or ""):
            raise requests.RequestException("the address does not start with https://")
        deadline = time.monotonic() + 2 * SECONDS
        options.update(timeout=SECONDS, stream=True, allow_redirects=False)
        with super().send(request, **options) as response:
            # Followed, a POST becomes a GET of a sign-in page, whose 200 would pass for success.
            if 300 <= response.status_code < 400:
                target = response.headers.get("Location", "").partition("?")[0]
                raise requests.RequestException(f"the LMS redirects to {target}")
            content = bytearray()
            for piece in response.iter_content(4096):
                content += piece
                if len(content) > MAX_BYTES or time.monotonic() > deadline:
                    raise requests.RequestException("the LMS's answer is too long or too slow")
            response._content = bytes(content)
        return response


def explain(error: Exception) -> str:
    """One line for staff. It quotes no address that was asked for, which may hold a token."""
    response = getattr(error, "response", None)
    if response is not None:
        said = " ".join(response.text.split())[:200]
        return f"the LMS answered {response.status_code} {said}".strip()
    if isinstance(error, requests.Timeout):
        return "the LMS did not answer in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "the LMS's certificate is not trusted"
    if isinstance(error, requests.ConnectionError):
        return "the LMS cannot be reached"
    if type(error) is requests.RequestException:
        return str(error)
    return "the LMS's answer is not what LTI prescribes"
