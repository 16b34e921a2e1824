"""The page on which staff change the items that they added to the rubric."""

from collections import Counter

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.marking import Conflict, add_item, change_item, retire_item
from grader.results import msg
from grader.scoring import part_maxima
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.forms import number_in
from grader.server.review.rows import item_keys
from grader.server.review.shared import review_page
from grader.server.rights import visible_grades
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite

router = APIRouter()


@router.get("/review/items")
def items(request: Request, site: TheSite, who: Staff) -> Response:
    return _page(request, site, who)


@router.post("/review/items")
def edit(request: Request, site: TheSite, who: Staff, form: SignedForm) -> Response:
    number, revision = number_in(form, "item"), number_in(form, "revision")
    points, text, do = (text_of(form, name) for name in ("points", "text", "do"))
    try:
        with site.book.transaction():
            require_own_item(site, who, number)
            if not number:
                add_item(site.book, text_of(form, "part"), points, text, by=who.name)
            elif do in ("retire", "offer"):
                retire_item(site.book, number, revision, by=who.name, retired=do == "retire")
            else:
                change_item(site.book, number, revision, points, text, by=who.name)
    except UserError as error:
        refused = Refused(409, error.message)
        if not isinstance(error, Conflict):
            refused = Refused(422, msg("review.said", text=error.message))
        return _page(request, site, who, refused, form)
    site.changes.notify()
    log("staff.decided", name=who.name, item=number)
    return go_to(site.at.review("/items"))


def require_own_item(site: Site, who: Identity, number: int) -> None:
    """Refuse the change of an item unless this person sees everyone who has it."""
    visible = visible_grades(site, who)
    others = (grade for student, grade in site.roll.grades().items() if student not in visible)
    if any(item.number == number for grade in others for item in grade.items):
        raise UserError(msg("marking.item-of-others"))


def _page(
    request: Request,
    site: Site,
    who: Identity,
    refused: Refused | None = None,
    typed: FormData | None = None,
) -> Response:
    grades, known = visible_grades(site, who).values(), site.book.items()
    maxima, parts = part_maxima(site.rubric.settings), site.rubric.settings.parts
    return review_page(
        request,
        "items",
        refused.status if refused else 200,
        items=[item for item in known.values() if item.part in maxima],
        keys=item_keys(known),
        maxima=maxima,
        offered=sorted(maxima, key=lambda part: parts[part].mode == "auto"),
        holders=Counter(item.number for grade in grades for item in grade.items),
        refused=refused,
        typed=typed or {},
    )
