"""The routes of a launch: from the LMS's login request to a signed-in student or instructor."""

import re
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from grader.gradebook.lti import Platform
from grader.lms.lti import registry
from grader.lms.lti.activities import note_launch, risks_typed_grades
from grader.lms.lti.claims import Launch
from grader.lms.lti.dialects import dialect_of
from grader.lms.lti.handshake import Handshakes, LtiRefusal
from grader.lms.lti.tickets import Tickets
from grader.lms.lti.tool import Tool
from grader.results import Author, msg
from grader.server.logs import log
from grader.server.lti.choosing import choose
from grader.server.lti.columns import Columns, graded_sites
from grader.server.lti.members import as_member
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.sessions import AnyForm, Identity, identity_of, sign_in, sign_out, text_of
from grader.server.site import Site
from grader.support.http import is_secure, origin

COOKIE = "Path=/; HttpOnly; SameSite=None; Secure; Partitioned"
LOGIN_FIELDS = (
    "iss",
    "client_id",
    "login_hint",
    "lti_message_hint",
    "target_link_uri",
    "lti_storage_target",
)


class LaunchRoutes:
    def __init__(self, site: Site) -> None:
        self._site, self._book = site, site.book
        self._tool = Tool.of(site.book, site.config.url)
        self._handshakes = Handshakes(site.book, self._tool.url("launch"))
        self._columns = Columns(site)
        self._unconnected: Tickets[tuple[Platform, Launch]] = Tickets()
        self._cookie = "__Host-lti-browser" if site.config.https else "lti-browser"
        self.router = APIRouter(prefix="/lti", include_in_schema=False)
        self.router.add_api_route("/login", self.login, methods=["GET", "POST"])
        self.router.add_api_route("/connect", self.connect, methods=["POST"])
        for path in ("/launch", "/select"):
            self.router.add_api_route(path, self.launch, methods=["GET", "POST"])

    def login(self, request: Request, form: AnyForm) -> Response:
        """An LMS honours each login once, so cookies are tried before the browser goes back."""
        given = {**request.query_params, **{name: text_of(form, name) for name in form}}
        fields = {name: given[name] for name in LOGIN_FIELDS if given.get(name)}
        platform = self._handshakes.platform_of(fields)
        if browser := request.cookies.get(self._cookie, "")[:64]:
            return go_to(self._handshakes.begin(fields, browser)[1])
        if "tried" in given:
            return self._without_cookies(request, platform, fields)
        response = go_to(f"/lti/login?{urlencode({**fields, 'tried': 1})}")
        response.headers["set-cookie"] = f"{self._cookie}={secrets.token_hex(16)}; {COOKIE}"
        return response

    def launch(self, request: Request, form: AnyForm) -> Response:
        fields = {name: text_of(form, name) for name in form}
        if not fields.get("state"):
            raise Refused(400, msg("lti.refused.not-from-lms"))
        browser = request.cookies.get(self._cookie, "")[:64]
        if "stored" in fields:
            # Posted by another site, it would prove nothing about this browser.
            is_ours = request.headers.get("origin") == origin(self._tool.address)
            browser = fields["stored"] if is_ours else ""
        elif login := self._handshakes.stored_login(fields["state"]):
            storage = {"frame": login.storage, "origin": origin(login.platform.auth_url)}
            response = _page(request, "fetching", storage=storage, fields=fields)
            # Under the server's own policy, the browser would hide the origin of that form.
            response.headers["referrer-policy"] = "same-origin"
            return response
        platform, launch = self._handshakes.finish(fields, browser)
        earlier = identity_of(request)
        if earlier is None or earlier.id == launch.person.id:
            return self._admit(request, platform, launch)
        # On a shared computer, the last person's session must not outlast a launch that fails.
        try:
            response = self._admit(request, platform, launch)
        except (Refused, LtiRefusal) as refused:
            refusal = {"who": None, "refused": refused}
            response = page(request, "server/refused.html", refused.status, "*", **refusal)
        if "set-cookie" not in response.headers:
            sign_out(self._site, response, earlier)
        return response

    def connect(self, request: Request, form: AnyForm) -> Response:
        """The ticket stands for a verified launch by an instructor, and so defeats forgery too."""
        waiting = self._unconnected.take(text_of(form, "ticket"))
        if waiting is None:
            raise Refused(403, msg("lti.refused.used"))
        platform, launch = waiting
        request.state.language = launch.language
        if not registry.connect(self._book, platform, launch, text_of(form, "key")):
            return self._ask_for_key(request, platform, launch, wrong=True)
        log("lti.connected", issuer=platform.issuer, course=launch.course and launch.course.id)
        return self._admit(request, platform, launch)

    def _without_cookies(
        self, request: Request, platform: Platform, fields: Mapping[str, str]
    ) -> Response:
        """A session needs a cookie, and so a window. Deep linking needs the LMS's own dialog."""
        if request.headers.get("sec-fetch-dest") == "document":
            raise Refused(403, msg("lti.cookies.off"))
        if fields.get("target_link_uri") != self._tool.url("select"):
            return _page(request, "window", address=f"/lti/login?{urlencode(fields)}")
        frame = fields.get("lti_storage_target")
        if not frame:
            raise Refused(403, msg("lti.cookies.selection"))
        secret = secrets.token_hex(16)
        state, address = self._handshakes.begin(fields, secret, storage=frame)
        storage = {"frame": frame, "origin": origin(platform.auth_url)}
        return _page(request, "storing", storage=storage, state=state, secret=secret, to=address)

    def _admit(self, request: Request, platform: Platform, launch: Launch) -> Response:
        role = launch.role
        request.state.language = launch.language
        if role is None or launch.course is None:
            raise Refused(403, msg("lti.refused.no-role"))
        if launch.selects and role != "staff":
            raise Refused(403, msg("lti.refused.staff-only"))
        course = registry.course_of(self._book, platform, launch)
        if course is None:
            if role == "staff":
                return self._ask_for_key(request, platform, launch, wrong=False)
            raise Refused(403, msg("lti.refused.not-connected"))
        if launch.selects:
            registry.note_selection(self._book, course, launch)
            return choose(request, self._site, self._tool, platform, launch)

        lab, sites = launch.lab if self._site.labs else "", graded_sites(self._site)
        if lab and lab not in sites:
            raise Refused(404, msg("course.lti.unknown-lab", lab=lab[:100]))
        opened, person = sites.get(lab, self._site), self._person(launch)
        activity = note_launch(self._book, course, launch, person, lab)
        self._columns.serve(activity)
        frame, name = _framers(platform, launch), person.name
        response: Response
        if role == "student":
            for site in sites.values():
                site.outbox.look_again(site.own_id(person.id))
            response = go_to(opened.at("/me"))
        else:
            name = name or person.id
            has_column, onward = bool(activity.line_item), opened.at.review()
            if lab in sites and has_column and not risks_typed_grades(activity):
                response = go_to(onward)
            else:
                about = {"no_lab": lab not in sites, "choices": list(sites), "onward": onward}
                response = _page(request, "no-grades", 200, has_column=has_column, **about)
        # The form that they left open in another tab goes on working.
        earlier = identity_of(request)
        csrf = earlier.csrf if earlier and (earlier.id, earlier.role) == (person.id, role) else ""
        identity = Identity(person.id, name, role, frame, csrf=csrf, language=launch.language)
        if role == "staff":
            identity = as_member(self._book, identity, course, launch)
        sign_in(self._site, response, identity)
        log("lti.launch", role=role, course=course, activity=activity.id)
        return response

    def _person(self, launch: Launch) -> Author:
        """The visitor. A student is who the course's roster says, if the LMS's ids are on it."""
        if launch.role != "student":
            return launch.person
        ids, trusted = launch.ids, dialect_of(launch.product.family).vouches_for
        return self._site.place(launch.person, [ids[kind] for kind in trusted if kind in ids])

    def _ask_for_key(
        self, request: Request, platform: Platform, launch: Launch, *, wrong: bool
    ) -> Response:
        ticket = self._unconnected.issue((platform, launch))
        about = {"ticket": ticket, "course": launch.course, "wrong": wrong}
        return _page(request, "connect", 403 if wrong else 200, **about)


def _page(request: Request, name: str, status: int = 200, **context: Any) -> Response:
    """No click on these pages does anything without a secret, so any site may frame them."""
    return page(request, f"lti/{name}.html", status, "*", who=None, **context)


def _framers(platform: Platform, launch: Launch) -> str:
    """Who may frame the visitor's pages. A hosted site is only named by the return address."""
    home = launch.presentation.return_url or ""
    if not is_secure(home):
        return "*"
    origins = {origin(address) for address in (home, platform.issuer) if is_secure(address)}
    return " ".join(sorted(o for o in origins if re.fullmatch(r"[a-z0-9.:/_-]+", o))) or "*"
