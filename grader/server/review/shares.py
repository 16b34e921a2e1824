"""The forms of the staff's page with which instructors share a lab's work out."""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.marking import sharing, staff
from grader.marking.sharing import Plan
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.staff import staff_page
from grader.server.rights import Organiser, visible_grades
from grader.server.sessions import SignedForm, text_of
from grader.server.site import Site, TheSite

router = APIRouter()


@router.post("/review/shares")
def share(request: Request, site: TheSite, who: Organiser, form: SignedForm) -> Response:
    try:
        if text_of(form, "do") == "give":
            student = site.book.find(text_of(form, "student"), among=visible_grades(site, who))
            marker = staff.find_member(site.home, text_of(form, "marker"))
            sharing.give(site.shared_lab, student.id, marker)
        else:
            sharing.share_out(site.shared_lab, _plan(site, form))
    except UserError as error:
        return staff_page(request, site, who, Refused(422, error.message), form)
    log("staff.shared", name=who.name)
    return go_to(site.at.review("/staff"))


def _plan(site: Site, form: FormData) -> Plan:
    ticked = {staff.find_member(site.home, str(name)).id for name in form.getlist("among")}
    if not ticked:
        raise UserError(msg("staff.no-markers"))
    plan = Plan("group" if text_of(form, "method") == "group" else "evenly")
    # With the usual markers ticked, one who is invited later takes part too.
    usual = {member.id for member in plan.taking_part(staff.active_members(site.home))}
    return plan if ticked == usual else Plan(plan.method, tuple(sorted(ticked)))
