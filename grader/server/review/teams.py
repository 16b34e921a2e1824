"""The page that proposes teams, which staff accept with one action."""

from collections import Counter

from fastapi import APIRouter, Request, Response

from grader.feedback.class_list import by_name
from grader.feedback.naming import name_of
from grader.marking.teams import accept_teams, proposed_teams
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.shared import review_page
from grader.server.rights import SeesNames, visible_grades
from grader.server.sessions import Identity, SignedForm
from grader.server.site import Site, TheSite

router = APIRouter()


@router.get("/review/teams")
def teams(request: Request, site: TheSite, who: SeesNames) -> Response:
    return _page(request, site, who)


@router.post("/review/teams")
def accept(request: Request, site: TheSite, who: SeesNames, form: SignedForm) -> Response:
    wanted = set(form.getlist("team"))
    proposed = proposed_teams(site.book, by_name(visible_grades(site, who).values()))
    chosen = [team for team in proposed if team.key in wanted]
    joining = Counter(grade.student for team in chosen for grade in team.joining)
    owners = {team.owner.student for team in chosen}
    if twice := [student for student, n in joining.items() if n > 1 or student in owners]:
        name = name_of(twice[0])
        return _page(request, site, who, Refused(422, msg("review.teams.twice", name=name)))
    if len(chosen) < len(wanted):
        return _page(request, site, who, Refused(409, msg("review.teams.changed")))
    accept_teams(site.book, chosen, by=who.name)
    site.changes.notify()
    log("staff.decided", name=who.name, students=len(joining))
    return go_to(site.at.review())


def _page(request: Request, site: Site, who: Identity, refused: Refused | None = None) -> Response:
    proposed = proposed_teams(site.book, by_name(visible_grades(site, who).values()))
    status = refused.status if refused else 200
    return review_page(request, "teams", status, teams=proposed, refused=refused)
