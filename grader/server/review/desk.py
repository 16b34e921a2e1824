"""One student's desk: their work and the evidence, beside the marker's decision."""

import functools
import posixpath
from datetime import UTC, datetime
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.background import BackgroundTask
from starlette.datastructures import FormData

from grader.errors import GraderFault, UserError
from grader.feedback.student import Feedback
from grader.gradebook import history
from grader.gradebook.shared_work import with_shared_work
from grader.marking import (
    Conflict,
    NotPossible,
    attempt_from,
    choice_from,
    decide,
    require_unchanged,
    team_version,
    undo,
)
from grader.results import Choice, msg
from grader.scoring import Choose, Grade, Release, is_released
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.forms import actions_of, edits, mapping_text
from grader.server.review.queue import queue_of
from grader.server.review.shared import address, review_page
from grader.server.review.viewing import Shown, look_at, one_file
from grader.server.rights import require_publisher, sees, visible_grades
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite

router = APIRouter()


class Viewer:
    """Remembers the last few hand-ins, since a page is drawn again after each decision."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._cached = functools.lru_cache(maxsize=12)(self._look)

    def shown(self, grade: Grade) -> Shown:
        first = grade.result.graded_files if grade.result else ()
        return self._cached(grade.attempt, first) if grade.attempt else Shown()

    def prepare(self, student: str) -> None:
        for grade in self._site.book.grades([student]):
            self.shown(grade)

    def _look(self, attempt: int, first: tuple[str, ...]) -> Shown:
        try:
            return self._site.viewer.call(look_at, self._site.book.folder, attempt, first)
        except (GraderFault, UserError) as error:
            return Shown(unread=(msg("review.unopened", cause=str(error)),))


@router.get("/review/student")
def desk(
    request: Request, site: TheSite, who: Staff, id: str = "", saved: bool = False
) -> Response:
    return _page(request, site, who, id, saved=saved)


@router.post("/review/student")
def mark(request: Request, site: TheSite, who: Staff, form: SignedForm, id: str = "") -> Response:
    _, following = _neighbours(request, site, who, _grade(site, who, id))
    try:
        with site.book.transaction():
            grade = _grade(site, who, id)
            require_unchanged(site.book, grade, text_of(form, "version"))
            _apply(site, who, grade, form)
    except Conflict as error:
        return _page(request, site, who, id, Refused(409, error.message), form)
    except NotPossible as error:
        said = Refused(422, msg("review.said", text=error.message))
        return _page(request, site, who, id, said, form)
    except Refused as refused:
        return _page(request, site, who, id, refused, form)
    site.changes.notify()
    log("staff.decided", name=who.name, attempt=grade.attempt)
    if text_of(form, "do") != "accept" or _grade(site, who, id).reviews:
        return go_to(address("/student", id=id, saved=True))
    return go_to(address("/student", id=following) if following else address())


@router.get("/review/file")
def download(site: TheSite, who: Staff, attempt: int, name: str) -> Response:
    """Only ever as a download of no known type, so that it cannot act as one of our pages."""
    known = 0 < attempt < 2**63 and site.book.attempt(attempt)
    is_theirs = known and sees(site, who, *known.students)
    content = site.viewer.call(one_file, site.book.folder, attempt, name) if is_theirs else None
    if content is None:
        raise Refused(404, msg("server.not-found"))
    disposition = f"attachment; filename*=UTF-8''{quote(posixpath.basename(name), safe='')}"
    return Response(content, 200, {"content-disposition": disposition}, "application/octet-stream")


def _grade(site: Site, who: Identity, student: str) -> Grade:
    for grade in site.book.grades([student] if sees(site, who, student) else []):
        return grade
    raise Refused(404, msg("review.no-such-student"))


def _apply(site: Site, who: Identity, grade: Grade, form: FormData) -> None:
    book, student, reason = site.book, grade.student.id, text_of(form, "reason")
    record = functools.partial(decide, book, student, by=who.name, team="alone" not in form)
    if (number := text_of(form, "undo")).isdecimal():
        undone = undo(book, student, by=who.name, number=int(number[:18]))
        if any(isinstance(decision.action, Release) for decision in undone):
            require_publisher(who)  # the caller's transaction then takes it back
    elif (place := text_of(form, "use-attempt")).isdecimal():
        record([attempt_from(book, student, int(place[:9]))])
    elif text_of(form, "do") == "release":
        require_publisher(who)
        record([Release()])
    elif text_of(form, "do") == "regrade" and (attempt := book.attempt(grade.attempt)):
        pairs = [line for line in text_of(form, "names").splitlines() if line.strip()]
        choice = choice_from(book, grade, [str(name) for name in form.getlist("file")], pairs)
        if choice == attempt.choice:
            book.requeue([attempt])
        else:
            record([Choose(choice)])
    else:
        record(list(actions_of(grade, form)), reason=reason)


def _neighbours(request: Request, site: Site, who: Identity, grade: Grade) -> tuple[str, str]:
    """Before and after it in the queue, less those that a colleague has open."""
    busy, place, ids = request.app.state.markers.others(who.name), 0, list[str]()
    for case in queue_of(visible_grades(site, who).values()):
        if grade.student in (case.student, *case.partners) and case.reviews == grade.reviews:
            place = len(ids)
        elif not any(member.id in busy for member in (case.student, *case.partners)):
            ids.append(case.student.id)
    return ids[place - 1] if place else "", ids[place % len(ids)] if ids else ""


def _page(
    request: Request,
    site: Site,
    who: Identity,
    student: str,
    refused: Refused | None = None,
    form: FormData | None = None,
    saved: bool = False,
) -> Response:
    book, state = site.book, request.app.state
    with book.snapshot():
        grade = _grade(site, who, student)
        version, attempt = team_version(book, grade), book.attempt(grade.attempt)
        events = history(book, student)
        uploaded = book.file_names(attempt)[:200] if attempt else []
    state.markers.note(who.name, student)
    others = state.markers.others(who.name)
    before, after = _neighbours(request, site, who, grade)
    choice = attempt.choice if attempt else Choice()
    outcomes = grade.result.outcomes if grade.result else ()
    typed = (
        {**edits(form), **{f: text_of(form, f) for f in ("reason", "names", "alone") if f in form}}
        if form
        else {}
    )
    flagged = with_shared_work(book, grade, functools.cache(functools.partial(sees, site, who)))
    response = review_page(
        request,
        "desk",
        refused.status if refused else 200,
        grade=grade,
        feedback=Feedback(site.rubric, flagged, for_staff=True),
        shown=state.viewer.shown(grade),
        uploaded=uploaded,
        attempts=book.attempt_ids([student])[student],
        raised_at={(o.raised.file, o.raised.line) for o in outcomes if o.raised},
        waiting=attempt is not None and attempt.state in ("queued", "grading"),
        version=version,
        events=events[::-1],
        choice=choice,
        mapping=mapping_text(choice.names),
        colleagues=[others[p.id] for p in (grade.student, *grade.partners) if p.id in others],
        before=before,
        after=after,
        student_view=site.feedback_url(grade) if attempt else "",
        held=not is_released(site.rubric.settings, grade, datetime.now(UTC)),
        refused=refused,
        typed=typed,
        saved=saved,
    )
    response.background = BackgroundTask(state.viewer.prepare, after)
    return response


@router.get("/review/state")
def regrade_state(site: TheSite, who: Staff, id: str = "") -> dict[str, bool]:
    attempt = site.book.attempt(_grade(site, who, id).attempt)
    return {"done": attempt is None or attempt.state in ("graded", "failed")}
