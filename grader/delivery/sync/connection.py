"""From the address of an assignment's page, and a token in the environment, to its LMS's API."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx

from grader import systems
from grader.delivery.sync.api import Api, Lms
from grader.delivery.sync.site import LmsSite
from grader.errors import UserError
from grader.intake.limits import MB
from grader.messages import msg, tell
from grader.support.http import HttpClient, is_secure

TRIES = 6
SILENCE = 120
MAX_REPLY = 200 * MB


def apis() -> dict[str, Api]:
    return {name: module.API for name, module in systems.modules("api").items()}


def token_variable(system: str) -> str:
    return f"GRADER_{system.upper()}_TOKEN"


@contextmanager
def connect(address: str, sleep: Callable[[float], None] = time.sleep) -> Iterator[Lms]:
    """Takes the tokens out of the environment, so that no process started later inherits one."""
    tokens = {name: os.environ.pop(token_variable(name), "") for name in apis()}
    url = _parsed(address)
    for name, api in apis().items():
        if found := api.locate(url):
            folder, ids = found
            if not all(re.fullmatch(r"[0-9]{1,19}", id) for id in ids):
                break
            token = _checked(tokens[name], name)
            with HttpClient(
                silence=SILENCE,
                deadline=None,
                limit=MAX_REPLY,
                tries=TRIES,
                secret=token,
                sleep=sleep,
                is_throttled=api.is_throttled,
            ) as client:
                root = f"{url.scheme}://{url.netloc.decode()}{folder}/"
                yield api.open(LmsSite(client, root, token, bearer=api.bearer), *map(int, ids))
            return
    raise _not_a_page()


def _checked(typed: str, system: str) -> str:
    token, variable = typed.strip().strip("'\""), token_variable(system)
    if not token:
        title = systems.titles()[system]
        raise UserError(msg("syncing.no-token", title=title, variable=variable))
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(msg("syncing.bad-token", variable=variable))
    return token


def _parsed(address: str) -> httpx.URL:
    """No message repeats the address, in which a token may have been pasted."""
    address = address.strip().strip("'\"<>")
    try:
        url = httpx.URL(address if "://" in address else f"https://{address}")
        if not url.host:
            raise _not_a_page()
    except (httpx.InvalidURL, ValueError):
        raise _not_a_page() from None
    if not is_secure(str(url), with_login=True):
        raise UserError(msg("syncing.needs-https"))
    return url


def _not_a_page() -> UserError:
    titles = systems.titles()
    examples = ", ".join(
        tell("syncing.example", address=api.example, lms=titles[name])
        for name, api in apis().items()
    )
    return UserError(msg("syncing.not-an-assignment", examples=examples))
