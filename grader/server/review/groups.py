"""Like cases, and one decision for all of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from starlette.datastructures import FormData

from grader.errors import UserError
from grader.feedback.class_list import by_name
from grader.feedback.questions import question_of
from grader.gradebook.statements import batches, now
from grader.marking import Closed, close_for_many, decide, maximum_of, points_from
from grader.messages import Wording
from grader.results import Message, Rubric, Slip, msg
from grader.scoring import (
    UNMARKED,
    Action,
    AddPoints,
    AskAgain,
    Comment,
    Grade,
    OpenReview,
    SetPoints,
)
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.shared import review_page, ticked
from grader.server.rights import only_visible, visible_grades
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite
from grader.settings import Text

router = APIRouter()


class Group(Struct, frozen=True):
    key: str
    title: Message | Text
    size: int
    in_review: bool


def like_cases(rubric: Rubric, grades: Iterable[Grade], say: Wording) -> list[Group]:
    """Those that several students share: doubts first, and then the largest."""
    sizes: Counter[str] = Counter()
    titles: dict[str, Message | Text] = {}
    for grade in grades:
        for key, title in dict(_likenesses(rubric, grade, say)).items():
            sizes[key] += 1
            titles.setdefault(key, title)
    groups = (Group(key, titles[key], n, key.startswith("doubt ")) for key, n in sizes.items())
    return sorted((g for g in groups if g.size > 1), key=lambda g: (not g.in_review, -g.size))


def _doubt_key(review: OpenReview) -> str:
    return " ".join(("doubt", review.kind, *review.parts))


def _slip_key(slip: Slip) -> str:
    return f"slip {slip.kind} {slip.change} {slip.function or slip.file}"


def _likenesses(rubric: Rubric, grade: Grade, say: Wording) -> Iterator[tuple[str, Message | Text]]:
    for doubt in grade.doubts:
        yield _doubt_key(doubt), question_of(rubric, doubt, say).text
    for priced in grade.slips:
        slip = priced.slip
        sort = msg(f"slips.group.{slip.kind}", change=msg(f"slips.change.{slip.change}"))
        yield _slip_key(slip), msg("review.group.slip", sort=sort, where=slip.function or slip.file)
    for diagnosis in grade.result.diagnoses if grade.result else ():
        if mistake := rubric.mistakes.get(diagnosis.mistake):
            yield f"mistake {mistake.id}", mistake.title
    if grade.result and grade.result.behaviour:
        yield f"alike {grade.result.behaviour}", msg("review.group.alike")


@router.get("/review/group")
def group(request: Request, site: TheSite, who: Staff, key: str = "") -> Response:
    return _page(request, site, who, key)


@router.post("/review/group")
def decide_for_group(
    request: Request, site: TheSite, who: Staff, form: SignedForm, key: str = ""
) -> Response:
    chosen = only_visible(site, who, ticked(form))
    decided, skipped, unnamed, moment = 0, [], 0, now()
    try:
        # A hundred at a time, so that uploads get their turn at the gradebook.
        for batch in batches(list(chosen)):
            with site.book.transaction():
                for grade in list(site.book.grades(batch)):
                    points = _points(form, grade)
                    if _was_added(site, who, grade, points, form):
                        decided += 1
                    elif str(grade.version) != chosen[grade.student.id]:
                        skipped.append(grade.student.id)
                    elif "ask" in form:
                        was_marked = _mark(site, who, grade, points, form, moment)
                        decided += _ask_again(site, who, grade, key, moment) or was_marked
                    else:
                        was_marked = _mark(site, who, grade, points, form, moment)
                        closed = _close(site, who, grade, key, form, moment)
                        decided += was_marked or bool(closed.students)
                        unnamed += len(closed.skipped)
        if not (decided or skipped or unnamed):
            raise Refused(422, msg("review.group.nothing"))
    except UserError as error:
        refused = Refused(422, msg("review.said", text=error.message))
        return _page(request, site, who, key, refused, form, set(chosen))
    except Refused as refused:
        return _page(request, site, who, key, refused, form, set(chosen))
    finally:
        site.changes.notify()
    log("staff.decided", name=who.name, students=decided)
    if skipped:
        changed = Refused(409, msg("review.group.skipped", decided=decided, skipped=len(skipped)))
        return _page(request, site, who, key, changed, form, set(skipped))
    if unnamed:
        left = Refused(409, msg("review.group.one-by-one", decided=decided, left=unnamed))
        return _page(request, site, who, key, left, None, set())
    # After asking, the page has the message to send to each.
    return go_to(site.at.review("/group", key=key) if "ask" in form else site.at.review())


def _points(form: FormData, grade: Grade) -> list[Action]:
    text, target = text_of(form, "points"), text_of(form, "target")
    if not text:
        return []
    part = target.partition(":")[2]
    points = points_from(text, maximum_of(grade, part))
    return [AddPoints(points) if target == "add" else SetPoints(points, part)]


def _was_added(
    site: Site, who: Identity, grade: Grade, points: list[Action], form: FormData
) -> bool:
    """By this very form: after a double click or a fault, it comes again. All else can repeat."""
    student, opened = grade.student.id, text_of(form, "opened")
    return any(
        isinstance(made.action, AddPoints)
        and [AddPoints(made.action.points)] == points
        and (made.by, made.reason) == (who.name, text_of(form, "reason"))
        and made.at is not None
        and made.at.isoformat() > opened
        for made in site.book.decisions([student])[student]
    )


def _mark(
    site: Site, who: Identity, grade: Grade, points: list[Action], form: FormData, moment: datetime
) -> bool:
    actions = [*points]
    if (comment := text_of(form, "comment")) and comment not in grade.comment:
        actions.append(Comment(f"{grade.comment}\n\n{comment}"))
    reason = text_of(form, "reason")
    decide(
        site.book, grade.student.id, actions, by=who.name, reason=reason, team=False, moment=moment
    )
    return bool(actions)


def _ask_again(site: Site, who: Identity, grade: Grade, key: str, moment: datetime) -> bool:
    """Hold the grade until new work comes. False if this student has no such doubt to ask about."""
    asking = [AskAgain(d.key) for d in grade.doubts if _doubt_key(d) == key and not d.asked]
    decide(site.book, grade.student.id, asking, by=who.name, team=False, moment=moment)
    return bool(asking)


def _close(
    site: Site, who: Identity, grade: Grade, key: str, form: FormData, moment: datetime
) -> Closed:
    """Close the group's review for one of its members. A group of another sort has none."""
    sort, _, rest = key.partition(" ")
    kind, *parts = rest.split(" ")
    if sort != "doubt" or kind in ("", UNMARKED):
        return Closed([], [])
    return close_for_many(
        site.book,
        kind,
        part=parts[0] if parts else None,
        students=[grade.student.id],
        by=who.name,
        reason=text_of(form, "reason"),
        moment=moment,
    )


def _page(
    request: Request,
    site: Site,
    who: Identity,
    key: str,
    refused: Refused | None = None,
    typed: FormData | None = None,
    chosen: set[str] | None = None,
) -> Response:
    rubric, say = site.rubric, site.words(who.language).plain
    titled = (
        (grade, dict(_likenesses(rubric, grade, say)).get(key))
        for grade in by_name(visible_grades(site, who).values())
    )
    return review_page(
        request,
        "group",
        refused.status if refused else 200,
        key=key,
        members=[(grade, title) for grade, title in titled if title],
        in_review=key.startswith("doubt "),
        parts=key.split()[2:] if key.startswith("doubt ") else [],
        questions=lambda grade: [
            question_of(rubric, d, say) for d in grade.doubts if _doubt_key(d) == key
        ],
        slips=lambda grade: [each for each in grade.slips if _slip_key(each.slip) == key],
        refused=refused,
        typed=typed or {},
        opened=text_of(typed, "opened") if typed else now().isoformat(),
        chosen=chosen,
    )
