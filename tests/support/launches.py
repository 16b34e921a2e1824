"""People who come to the server from a test platform, without a real browser."""

import html
import re
from contextlib import contextmanager

import httpx
from click.testing import CliRunner

from grader.cli import main
from tests.support.platforms import INSTRUCTOR, platform


def lti(server, command, *arguments):
    """What `grader lti` prints."""
    folder = getattr(server, "file", server.book.folder)  # a course is named by its file
    done = CliRunner().invoke(main, ["lti", command, str(folder), *arguments])
    assert done.exit_code == 0, done.output
    return done.output


def secret(server, command):
    return lti(server, command).splitlines()[0]


def form_in(response):
    """The action and the hidden fields of the page's first form."""
    action = re.search(r'<form[^>]* action="(.*?)"', response.text)[1]
    fields = re.findall(r'<input type="hidden" name="(.+?)" value="(.*?)"', response.text)
    return html.unescape(action), {name: html.unescape(value) for name, value in fields}


class Visitor(httpx.Client):
    """Keeps cookies as Chromium does, for which loopback is secure."""

    def __init__(self, server):
        hooks = {"response": [self._trust_loopback]}
        super().__init__(
            base_url=server.url, follow_redirects=True, event_hooks=hooks, timeout=60, verify=False
        )

    def _trust_loopback(self, _):
        for cookie in self.cookies.jar:
            cookie.secure = False

    def token(self, lms, user, **login):
        """The fields that the platform has the browser post to the tool."""
        return form_in(self.post("/lti/login", data=lms.login(user, **login)))[1]

    def launch(self, lms, user, **login):
        return self.post("/lti/launch", data=self.token(lms, user, **login))

    def submit(self, page, **fields):
        action, hidden = form_in(page)
        return self.post(action, data=hidden | fields)

    def hand_in(self, files):
        csrf = form_in(self.get("/me"))[1]["csrf"]
        return self.post("/me", data={"csrf": csrf}, files=[("files", f) for f in files.items()])


def register(server, lms, invitation=None):
    fields = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "once"}
    with Visitor(server) as administrator:
        return administrator.get(invitation or secret(server, "invite"), params=fields)


def connect(server, lms, **login):
    with Visitor(server) as teacher:
        page = teacher.launch(lms, "teacher", roles=[INSTRUCTOR], **login)
        page = teacher.submit(page, key=secret(server, "key"))
        assert page.url.path == "/review", page.text.partition("<main>")[2]


@contextmanager
def connected(server, family):
    """A platform that is registered, and whose course 7 is connected."""
    with platform(family) as lms:
        assert register(server, lms).status_code == 200
        connect(server, lms)
        yield lms
