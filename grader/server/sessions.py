"""Who is asking: a signed cookie, and forms that prove that they come from our own pages."""

import secrets
from collections.abc import AsyncIterator
from typing import Annotated, Literal

import msgspec
from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from itsdangerous import BadData, URLSafeTimedSerializer
from msgspec.structs import replace
from starlette.datastructures import FormData

from grader.gradebook.sessions import end_session, has_ended
from grader.gradebook.staff import Member, member_with_id
from grader.marking.sharing import update_shares
from grader.results import Message, Record, msg
from grader.server.refusals import Refused
from grader.server.site import Site, same
from grader.settings import Language

LIFETIME = 12 * 3600


class Identity(Record, frozen=True):
    id: str
    name: str = ""
    role: Literal["student", "staff"] = "student"
    frame: str = ""
    """The sites that may show this person's pages in a frame, as `frame-ancestors` sources."""
    language: Language | None = None
    """By default, the class's."""
    csrf: str = ""
    """The secret of this session's forms, and so its id."""
    course: int | None = None
    """For staff who came from an LMS: the course whose students they see. Others see all."""
    marker: bool = False
    """Staff who mark their share, and do not publish."""
    member: str = ""
    """Their id on the staff. Empty for those who came with the server's password or link."""
    generation: int = 0
    """The member's, when they signed in."""


def identity_for(member: Member) -> Identity:
    return Identity(
        member.id,
        member.name,
        "staff",
        course=member.course,
        marker=member.role == "marker",
        member=member.id,
        generation=member.generation,
    )


def sign_in(site: Site, response: Response, identity: Identity) -> None:
    session = msgspec.to_builtins(
        replace(identity, csrf=identity.csrf or secrets.token_urlsafe(16))
    )
    _set_cookie(site, response, identity, _signer(site).dumps(session), LIFETIME)


def sign_out(site: Site, response: Response, identity: Identity) -> None:
    """End the session, in this browser and for any copy of its cookie."""
    end_session(site.home, identity.csrf, LIFETIME)
    _set_cookie(site, response, identity, "", 0)


def identity_of(request: Request) -> Identity | None:
    """Who is signed in, if anyone."""
    if not hasattr(request.state, "who"):
        request.state.who = None  # for the page that apologises, if the gradebook cannot be read
        request.state.who = _from_cookie(request)
    who: Identity | None = request.state.who
    return who


def _from_cookie(request: Request) -> Identity | None:
    site: Site = request.app.state.site
    try:
        session = _signer(site).loads(request.cookies.get(_cookie(site), ""), max_age=LIFETIME)
    except BadData:
        return None
    who = msgspec.convert(session, Identity)
    if has_ended(site.home, who.csrf):
        return None
    return _as_member_is_now(site, who) if who.member else who


def _as_member_is_now(site: Site, who: Identity) -> Identity | None:
    """A removal, a new password or a new role holds from the member's next request."""
    member = member_with_id(site.home, who.member)
    if member is None or member.removed or member.generation != who.generation:
        return None
    # In another course of the LMS than their own, they are what that course's launch said.
    marker = member.role == "marker" if member.course in (None, who.course) else who.marker
    return replace(who, name=member.name, marker=marker)


def check_csrf(request: Request, form: FormData) -> None:
    who = identity_of(request)
    if who is None or not same(text_of(form, "csrf"), who.csrf):
        raise Refused(403, msg("server.forged"))


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def _cookie(site: Site) -> str:
    """Cookies ignore ports, so two servers on one host need two names."""
    return f"{'__Host-' if site.config.https else ''}grader-{site.mark}"


def _signer(site: Site) -> URLSafeTimedSerializer:
    """Signs cookies. A new password ends every session, and so does a new kind of right."""
    return site.signer(f"session {Identity.__struct_fields__} {site.config.password}")


def _set_cookie(site: Site, response: Response, who: Identity, value: str, seconds: int) -> None:
    # By hand, since http.cookies only knows `Partitioned` from Python 3.14.
    plain = "SameSite=Lax; Secure" if site.config.https else "SameSite=Lax"
    scope = "SameSite=None; Secure; Partitioned" if who.frame else plain
    cookie = f"{_cookie(site)}={value}; Path=/; Max-Age={seconds}; HttpOnly; {scope}"
    response.headers.append("set-cookie", cookie)


def _in_role(request: Request, role: str, to_stranger: Message, to_other: Message) -> Identity:
    who = identity_of(request)
    if who is None:
        raise Refused(401, to_stranger)
    if who.role != role:
        raise Refused(403, to_other)
    return who


async def _student(request: Request) -> Identity:
    """With the id that they have in the lab that is asked."""
    who = _in_role(request, "student", msg("server.launch-again"), msg("server.students-only"))
    return replace(who, id=request.app.state.site.own_id(who.id))


async def _staff(request: Request) -> Identity:
    who = _in_role(request, "staff", msg("server.sign-in-first"), msg("server.staff-only"))
    site: Site = request.app.state.site
    # Here, since a route may ask who is in a share where it cannot write. Only labs have shares.
    if who.marker and not site.labs:
        await run_in_threadpool(update_shares, site.shared_lab)
    return who


async def _any_form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=0, max_fields=20_000) as form:
        unmask = getattr(request.state, "unmask_form", None)  # see `anonymity.incoming`
        yield await run_in_threadpool(unmask, form) if unmask else form


AnyForm = Annotated[FormData, Depends(_any_form)]


async def _signed_form(request: Request, form: AnyForm) -> FormData:
    check_csrf(request, form)
    return form


Student = Annotated[Identity, Depends(_student)]
Staff = Annotated[Identity, Depends(_staff)]
SignedForm = Annotated[FormData, Depends(_signed_form)]
