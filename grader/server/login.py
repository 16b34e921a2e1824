"""Staff sign in: a member with their own password, which they choose on their invitation's page.

Whoever runs the server has its shared password or, if there is none, a link that works once.
"""

import secrets
from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from grader.errors import UserError
from grader.marking import staff
from grader.results import Message, msg
from grader.server.guard import Rate, address_of
from grader.server.logs import log
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.sessions import (
    AnyForm,
    Identity,
    SignedForm,
    identity_for,
    identity_of,
    sign_in,
    sign_out,
    text_of,
)
from grader.server.site import Site, TheSite, same
from grader.server.uploads import has_controls

router = APIRouter()


class StaffLogin:
    """The current one-time link, and the count of tries at the password.

    Its routes are coroutines, which take turns, so that a link cannot be spent twice.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._key = secrets.token_urlsafe(24)
        self.tell: Callable[[str], None] = lambda _: None
        """Is given each new link. It goes to the terminal, and never to the log."""
        self._personal: dict[str, tuple[Identity, Callable[[], None]]] = {}
        self.tries = Rate(10, 600)
        self.all_tries = Rate(120, 60)

    @property
    def link(self) -> str:
        config = self._site.config
        return f"{config.url}/login" + ("" if config.password else f"?key={self._key}")

    def fits(self, key: str) -> bool:
        return not self._site.config.password and same(key, self._key)

    def link_for(self, who: Identity, then: Callable[[], None] = lambda: None) -> str:
        """A link that signs this person in with no form, once. `then` is called when it has."""
        self._personal[key := secrets.token_urlsafe(24)] = who, then
        return f"{self._site.config.url}/login?key={key}"

    def enter(self, key: str) -> Identity | None:
        """Spend a link of `link_for`."""
        for known in self._personal:
            if same(key, known):
                who, then = self._personal.pop(known)
                then()
                return who
        return None

    def spend(self) -> None:
        self._key = secrets.token_urlsafe(24)
        self.tell(self.link)


@router.get("/")
async def front(request: Request) -> Response:
    who = identity_of(request)
    return go_to("/login" if who is None else "/review" if who.role == "staff" else "/me")


@router.get("/login")
async def login_page(request: Request, site: TheSite, key: str = "") -> Response:
    """Opening a server's link does not spend it, since terminals and mail programs look ahead."""
    if who := request.app.state.staff_login.enter(key):
        sign_in(site, response := go_to("/review"), who)
        return response
    fits = request.app.state.staff_login.fits(key)
    problem = msg("server.login.spent") if key and not fits else None
    return _form(request, site, problem, key=key if fits else "")


@router.post("/login")
async def login(request: Request, site: TheSite, form: AnyForm) -> Response:
    staff_login: StaffLogin = request.app.state.staff_login
    if request.headers.get("sec-fetch-site") == "cross-site":
        raise Refused(403, msg("server.forged"))
    name, key = " ".join(text_of(form, "name").split()), text_of(form, "key")
    password, typed = site.config.password, text_of(form, "password")
    if password or "password" in form:
        staff_login.tries.take(address_of(request))
        staff_login.all_tries.take("")
        if not (password and same(typed, password)):
            member = await run_in_threadpool(staff.member_with_password, site.home, name, typed)
            if member is None:
                return _form(request, site, msg("server.login.wrong"), name)
            # Only this try: a marker must not get fresh ones at the passwords of others.
            staff_login.tries.give_back(address_of(request))
            return _enter(site, identity_for(member))
        staff_login.tries.forget(address_of(request))
    elif not staff_login.fits(key):
        return _form(request, site, msg("server.login.spent"))
    if not 0 < len(name) <= 80 or has_controls(name):
        return _form(request, site, msg("server.login.no-name"), key=key)
    if not password:
        staff_login.spend()
    return _enter(site, Identity(name, name, "staff"))


@router.get("/join/{key}")
def invitation_page(request: Request, site: TheSite, key: str) -> Response:
    """Opening it spends nothing, since mail programs look ahead."""
    return _invitation(request, site, key, None)


@router.post("/join/{key}")
def join(request: Request, site: TheSite, form: AnyForm, key: str) -> Response:
    if request.headers.get("sec-fetch-site") == "cross-site":
        raise Refused(403, msg("server.forged"))
    try:
        member = staff.join(site.home, key, text_of(form, "password"))
    except UserError as error:
        return _invitation(request, site, key, error.message)
    return _enter(site, identity_for(member))


@router.post("/logout")
def logout(request: Request, site: TheSite, _: SignedForm) -> Response:
    response = go_to("/login")
    if who := identity_of(request):
        sign_out(site, response, who)
    return response


def _form(
    request: Request, site: Site, problem: Message | None, name: str = "", key: str = ""
) -> Response:
    context = {"problem": problem, "name": name, "key": key}
    has_members = bool(staff.active_members(site.home))
    asks = {"has_members": has_members, "asks_password": has_members or bool(site.config.password)}
    return page(request, "server/login.html", 401 if problem else 200, None, **asks, **context)


def _invitation(request: Request, site: Site, key: str, problem: Message | None) -> Response:
    if (member := staff.invited_with(site.home, key)) is None:
        return _form(request, site, msg("staff.invitation-spent"))
    context = {"member": member, "key": key, "least": staff.SHORTEST_PASSWORD, "problem": problem}
    return page(request, "server/join.html", 422 if problem else 200, None, **context)


def _enter(site: Site, who: Identity) -> Response:
    log("staff.signed-in", name=who.name)
    sign_in(site, response := go_to("/review"), who)
    return response
