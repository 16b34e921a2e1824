"""A lab works under a prefix, and shares its sign-in with the other labs."""

import html
import re
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from grader.server.app import add_entrance, bare_app, lab_app
from grader.server.config import desk_config
from grader.server.sessions import Identity
from grader.server.site import Site
from tests.support.written_work import questions_book

ADDRESS = re.compile(r'\b(href|action|src|data-[a-z-]+)="(/[^"]+)"')
SHARED = {"/logout", "/review", "/me"}


@pytest.fixture
def two_labs(tmp_path):
    """The app of a server of labs `one` and `two`, and their sites."""
    with ExitStack() as stack:
        config, sites = desk_config("http://testserver"), {}
        home = stack.enter_context(questions_book(tmp_path / "home", {}))
        app = bare_app(sites.setdefault("", Site(home, config)))
        add_entrance(app, sites[""])
        for lab in ("one", "two"):
            book = stack.enter_context(questions_book(tmp_path / lab, {"ann": ["Yes."]}))
            site = sites[lab] = Site(book, config, home=home, lab=lab)
            app.mount(site.at.prefix, lab_app(site, desk_only=True))
        for site in sites.values():
            stack.callback(site.viewer.close)
            stack.callback(site.views.close)
        yield app, sites


def signed_in(app, who):
    client = TestClient(app, follow_redirects=False)
    client.get(app.state.staff_login.link_for(who))
    return client


@pytest.mark.parametrize(
    ("who", "start", "least"),
    [(Identity("Ada", "Ada", "staff"), "/review", 8), (Identity("ann"), "/me", 2)],
)
def test_every_address_on_a_labs_pages_stays_in_the_lab(two_labs, who, start, least):
    client, waiting, seen = signed_in(two_labs[0], who), ["/labs/one" + start], set()
    while waiting:
        if (address := waiting.pop()) in seen:
            continue
        seen.add(address)
        answer = client.get(address, follow_redirects=True)
        assert answer.status_code == 200, address
        for attribute, found in ADDRESS.findall(answer.text):
            assert found.startswith("/labs/one/") or found in SHARED, (address, found)
            if attribute == "href" and found not in SHARED:
                waiting.append(html.unescape(found))
    assert len(seen) >= least


def test_signing_out_ends_the_session_in_every_lab(two_labs):
    client = signed_in(two_labs[0], Identity("Ada", "Ada", "staff"))
    cookies = dict(client.cookies)
    csrf = re.search(r'name="csrf" value="(.+?)"', client.get("/labs/two/review").text)[1]
    assert client.post("/logout", data={"csrf": csrf}).is_redirect
    assert TestClient(two_labs[0], cookies=cookies).get("/labs/one/review").status_code == 401


def test_a_feedback_address_opens_nothing_in_another_lab(two_labs):
    app, sites = two_labs
    address = sites["one"].feedback_url(sites["one"].book.grade("ann"))
    assert TestClient(app).get(address).status_code == 200
    assert TestClient(app).get(address.replace("/one/", "/two/")).status_code == 404
