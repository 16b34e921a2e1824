"""A server with no socket, and its visitors: instructors, markers and students."""

import re
from contextlib import contextmanager

from msgspec.structs import replace
from starlette.testclient import TestClient

from grader.marking import staff
from grader.marking.staff import Invitee
from grader.server.app import create_app
from grader.server.config import desk_config
from grader.server.sessions import Identity, identity_for
from grader.server.site import Site

CSRF = "the secret of a test's forms"


def add_member(home, name, role="marker", groups=()):
    return staff.invite(home, Invitee(name, f"{name}@example.org", role, groups)).member


class Visitors:
    """Makes clients of an app. A client's `submit` posts a form as the pages do."""

    def __init__(self, app, site):
        self.app, self.site, self.book = app, site, site.book

    def stranger(self):
        client = TestClient(self.app, follow_redirects=False)

        def submit(path, **fields):
            csrf = re.search(r'name="csrf" value="(.+?)"', client.get("/review").text)
            return client.post(path, data={"csrf": csrf[1] if csrf else CSRF, **fields})

        client.submit = submit
        return client

    def signed_in(self, who):
        client, csrf = self.stranger(), f"{CSRF} {who.id}"
        client.get(self.app.state.staff_login.link_for(replace(who, csrf=csrf)))
        client.submit = lambda path, **fields: client.post(path, data={"csrf": csrf, **fields})
        client.csrf = csrf
        return client

    def owner(self):
        return self.signed_in(Identity("Owner", "Owner", "staff"))

    def member(self, name):
        return self.signed_in(identity_for(staff.find_member(self.site.home, name)))

    def student(self, student):
        return self.signed_in(Identity(student))


@contextmanager
def visiting(book, **config):
    site = Site(book, replace(desk_config("http://testserver"), **config))
    try:
        yield Visitors(create_app(site), site)
    finally:
        site.viewer.close()
        site.views.close()
