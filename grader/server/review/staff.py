"""The instructors' page on the staff: who they are, their shares, progress and averages."""

from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.gradebook.staff import Role
from grader.intake.matching import group_key
from grader.marking import sharing, staff
from grader.marking.averages import averages
from grader.marking.groups import groups_from, student_groups
from grader.marking.sharing import Plan, Progress
from grader.marking.staff import Invitation, Invitee
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.shared import review_page
from grader.server.rights import Organiser, may_manage, students_in_sight, visible_grades
from grader.server.sessions import Identity, SignedForm, text_of
from grader.server.site import Site, TheSite

ROLES: tuple[Role, ...] = get_args(Role)

router = APIRouter()


@router.get("/review/staff")
def members(request: Request, site: TheSite, who: Organiser) -> Response:
    return staff_page(request, site, who)


@router.post("/review/staff")
def change_staff(request: Request, site: TheSite, who: Organiser, form: SignedForm) -> Response:
    do = text_of(form, "do")
    try:
        with site.home.transaction():
            invitation = _change(site, who, do, form)
    except UserError as error:
        return staff_page(request, site, who, Refused(422, error.message), form)
    log("staff.changed", name=who.name, change=do)
    if invitation:  # its link is shown once, and goes in no address
        return staff_page(request, site, who, invitation=invitation)
    return go_to(site.at.review("/staff"))


def _change(site: Site, who: Identity, do: str, form: FormData) -> Invitation | None:
    role = next((role for role in ROLES if role == text_of(form, "role")), None)
    groups = groups_from(text_of(form, "groups"))
    if do == "invite":
        invitee = Invitee(text_of(form, "name"), text_of(form, "id"), role or "marker", groups)
        return staff.invite(site.home, invitee, who.course)
    member = staff.find_member(site.home, text_of(form, "member"))
    if not may_manage(who, member):
        raise Refused(403, msg("staff.not-yours"))
    if member.id == who.member and (do == "remove" or role == "marker"):
        raise UserError(msg("staff.not-yourself"))
    if do == "link":
        return staff.new_invitation(site.home, member)
    if do == "remove":
        staff.remove(site.home, member)
    elif do == "save":
        staff.change(site.home, member, None if role == member.role else role, groups)
    else:
        raise Refused(400, msg("server.bad-request"))
    return None


def staff_page(
    request: Request,
    site: Site,
    who: Identity,
    refused: Refused | None = None,
    typed: FormData | None = None,
    invitation: Invitation | None = None,
) -> Response:
    return review_page(
        request,
        "staff",
        refused.status if refused else 200,
        members=staff.active_members(site.home),
        roles=ROLES,
        is_editable=lambda member: may_manage(who, member),
        invitation=invitation,
        link=invitation and invitation.link(staff.server_address(site.home) or site.config.url),
        days=staff.INVITATION_DAYS,
        refused=refused,
        typed=typed or {},
        **(_of_course(site, who) if site.labs else _of_lab(site, who)),
    )


def _of_lab(site: Site, who: Identity) -> dict[str, Any]:
    grades, members = visible_grades(site, who), staff.active_members(site.home)
    plan, items = sharing.plan_of(site.book, members), averages(site.book, grades)
    groups = {group_key(name): name for s, name in student_groups(site.book).items() if s in grades}
    return {
        "plan": plan,
        "nameless": site.pseudonyms().nameless
        if site.rubric.settings.policy.anonymous_marking
        else 0,
        "taking_part": (plan or Plan(None)).taking_part(members),
        "groups": [groups[key] for key in sorted(groups)],
        "progress": _progress(site, who),
        "items": items,
        "markers": sorted({name for item in items for name in item.by_marker}),
    }


def _of_course(site: Site, who: Identity) -> dict[str, Any]:
    """Work is shared out on each lab's own page. The course's shows how far they all are."""
    return {"groups": [], "by_lab": [(lab, _progress(lab, who)) for lab in site.labs.values()]}


def _progress(lab: Site, who: Identity) -> list[Progress]:
    in_sight = students_in_sight(lab, who)
    seen = (each for each in lab.marked() if in_sight is None or each.student in in_sight)
    return sharing.progress(lab.shared_lab, seen)
