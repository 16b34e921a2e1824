"""From the address of an assignment's page, and a token in the environment, to a client."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import httpx

from grader.errors import UserError
from grader.sync.canvas import Canvas
from grader.sync.moodle import Moodle
from grader.sync.records import Lms
from grader.sync.web import Web, is_private

VARIABLES = {"Moodle": "GRADER_MOODLE_TOKEN", "Canvas": "GRADER_CANVAS_TOKEN"}
MOODLE_PAGE = re.compile(r"(.*)/mod/assign/view\.php")
CANVAS_PAGE = re.compile(r"(?:/api/v1)?/courses/([0-9]+)/assignments/([0-9]+)(?:/.*)?")
CANVAS_GRADER = re.compile(r"/courses/([0-9]+)/gradebook/speed_grader")
NOT_A_PAGE = (
    "URL is not an assignment's page. Copy it from your browser, within quotes: "
    "https://SITE/mod/assign/view.php?id=N in Moodle, "
    "https://SITE/courses/N/assignments/N in Canvas."
)


@contextmanager
def connect(address: str, sleep: Callable[[float], None] = time.sleep) -> Iterator[Lms]:
    """Takes the tokens out of the environment, so that no process started later inherits one."""
    tokens = {title: os.environ.pop(variable, "") for title, variable in VARIABLES.items()}
    url = _parsed(address)
    root = f"{url.scheme}://{url.netloc.decode()}"

    def web(title: str, site: str) -> "closing[Web]":
        token = tokens[title].strip().strip("'\"")
        if not token:
            raise UserError(f"Put a {title} token in the environment, as {VARIABLES[title]}.")
        if not re.fullmatch(r"[!-~]+", token):
            raise UserError(f"{VARIABLES[title]} holds more than a token: copy it again.")
        return closing(Web(f"{site}/", token, bearer=title == "Canvas", sleep=sleep))

    if page := MOODLE_PAGE.fullmatch(url.path):
        with web("Moodle", root + page[1]) as client:
            yield Moodle(client, _number(url.params.get("id", "")))
    elif page := CANVAS_PAGE.fullmatch(url.path) or CANVAS_GRADER.fullmatch(url.path):
        assignment = page[2] if page.re is CANVAS_PAGE else url.params.get("assignment_id", "")
        with web("Canvas", root) as client:
            yield Canvas(client, _number(page[1]), _number(assignment))
    else:
        raise UserError(NOT_A_PAGE)


def _parsed(address: str) -> httpx.URL:
    """No message repeats the address, in which a token may have been pasted."""
    address = address.strip().strip("'\"<>")
    try:
        url = httpx.URL(address if "://" in address else f"https://{address}")
        if not url.host:
            raise UserError(NOT_A_PAGE)
    except (httpx.InvalidURL, ValueError):
        raise UserError(NOT_A_PAGE) from None
    if not is_private(url):
        raise UserError("URL must start with https://, or the token would travel unencrypted.")
    return url


def _number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}", text):
        raise UserError(NOT_A_PAGE)
    return int(text)
