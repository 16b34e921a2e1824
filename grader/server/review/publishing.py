"""Releasing results to students, and what stands between a grade and the LMS."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from grader.feedback.class_list import by_name
from grader.gradebook import Outgoing, accept_changes, last_sent, outgoing
from grader.gradebook.lti import activities
from grader.marking import releasable, release_class
from grader.marking.staff import server_address
from grader.messages import Wording
from grader.outputs.table import as_csv, row_of
from grader.results import msg
from grader.scoring import Grade, in_zone, is_released
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.shared import review_page, ticked
from grader.server.rights import Publisher, only_visible, sees_destination, visible_grades
from grader.server.sessions import Identity, SignedForm, text_of
from grader.server.site import Site, TheSite

router = APIRouter()


@router.get("/review/publish")
def publishing(request: Request, site: TheSite, who: Publisher) -> Response:
    grades, settings, now = visible_grades(site, who), site.rubric.settings, datetime.now(UTC)
    ready, extended = (
        [grade for grade in listed if not is_released(settings, grade, now)]
        for listed in releasable(settings, grades.values(), now)
    )
    due = _class_due(site)
    waiting = site.outbox.waiting()
    destinations = {d for d in {x.destination for x in waiting} if sees_destination(site, who, d)}
    graded = [grade for grade in grades.values() if grade.state != "missing"]
    return review_page(
        request,
        "publish",
        grades=grades,
        ready=ready,
        extended=extended,
        released=len(graded) - len(ready) - len(extended),
        in_review=sum(not grade.final for grade in graded),
        due=due,
        early=due is not None and datetime.now(UTC) < due,
        changes=_changes(site, who, grades),
        on_their_way=[x for x in waiting if x.destination in destinations and x.student in grades],
        served=site.outbox.served,
        has_students=_has_students(site),
    )


@router.post("/review/publish")
def publish(site: TheSite, who: Publisher, form: SignedForm) -> Response:
    book, action = site.book, text_of(form, "do")
    if action == "release" and not site.labs:  # a total is released by its labs
        students = list(visible_grades(site, who))
        release_class(book, by=who.name, extended="extended" in form, students=students)
    elif action == "accept" and sees_destination(site, who, text_of(form, "destination")):
        chosen = only_visible(site, who, ticked(form))
        with book.transaction():
            # One that has moved again since it was shown stays on the list.
            seen = [
                g.student.id for g in book.grades(chosen) if str(g.version) == chosen[g.student.id]
            ]
            accept_changes(book, text_of(form, "destination"), seen, by=who.name)
    elif action == "retry":
        site.outbox.retry_now()
    else:
        raise Refused(400, msg("server.bad-request"))
    site.changes.notify()
    log(f"staff.{action}", name=who.name)
    return go_to(site.at.review("/publish"))


@router.get("/review/grades.csv")
def table(site: TheSite, who: Publisher) -> Response:
    """As of now: the folder's own copy follows a decision only after a while."""
    say = Wording(site.rubric.settings.language, site.rubric.messages)
    rows = (row_of(grade, say) for grade in by_name(visible_grades(site, who).values()))
    headers = {"content-disposition": 'attachment; filename="grades.csv"'}
    return Response(as_csv(site.rubric, rows), 200, headers, "text/csv")


def _has_students(site: Site) -> bool:
    """Whether students can come. A course's server also has their private links."""
    return bool(
        site.config.hook or activities(site.home) or (site.lab and server_address(site.home))
    )


def _class_due(site: Site) -> datetime | None:
    lateness = site.rubric.settings.lateness
    return lateness.due and in_zone(lateness, lateness.due)


def _changes(site: Site, who: Identity, grades: Mapping[str, Grade]) -> dict[str, list[Outgoing]]:
    """By destination. Only the grades that differ from what was last sent are read in full."""
    differing = defaultdict(list)
    for destination, student, sent in last_sent(site.book):
        if student in grades and not sent.agrees_with(grades[student]):
            differing[destination].append(grades[student])
    changes = defaultdict(list)
    for name, listed in differing.items():
        if not sees_destination(site, who, name):
            continue
        students = [grade.student.id for grade in by_name(listed)]
        for item in outgoing(site.book, name, students, follow_attempts=name in site.outbox.served):
            if item.status == "changed":
                changes[name].append(item)
    return changes
