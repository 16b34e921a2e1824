"""One student's desk: their work and the evidence, beside the marker's decision."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from starlette.background import BackgroundTask
from starlette.datastructures import FormData

from grader.feedback.class_list import is_waiting_for_staff
from grader.feedback.student import Feedback
from grader.gradebook import action_text, history
from grader.marking import (
    Conflict,
    ItemChange,
    Step,
    earlier_marks,
    partner_marks,
    team_version,
    undo_last,
)
from grader.marking.subjects import standing_of
from grader.results import Choice, msg
from grader.scoring import AddPoints, ClearCheck, Grade, MarkCheck, Release, is_released
from grader.server.logs import log
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.review.across import page_of
from grader.server.review.forms import apply_form, edits, mapping_text
from grader.server.review.items import require_own_item
from grader.server.review.queue import Neighbours, neighbours, neighbours_by_name
from grader.server.review.rows import rubric_rows, written_checks
from grader.server.review.shared import deciding, grade_of, review_page
from grader.server.review.undoing import worded_step
from grader.server.review.work import with_flags, work_context
from grader.server.rights import (
    require_publisher,
    require_whole_class,
    visible_grades,
    within_rights,
)
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite
from grader.server.uploads import as_shown

CODE_SUFFIXES = (".py", ".ipynb")
NO_REASON = msg("marking.no-reason")
PANEL_ONLY, WORK_HELD = "x-panel-only", "x-work-held"
KEPT = (
    *("reason", "names", "alone", "item-part", "item-points", "item-text"),
    *("place", "place-text", "answer", "answer-points"),
)
"""The fields that a refused form gets back, besides those that `edits` gives."""

router = APIRouter()


@router.get("/review/student")
def desk(
    request: Request, site: TheSite, who: Staff, id: str = "", check: str = "", stays: str = ""
) -> Response:
    return _page(request, site, who, id, chosen=check, stays=bool(stays))


@router.post("/review/student")
def mark(request: Request, site: TheSite, who: Staff, form: SignedForm, id: str = "") -> Response:
    accepts = text_of(form, "do") == "accept"
    following = _neighbours(request, site, who, grade_of(site, who, id)).after if accepts else ""
    try:
        with deciding(site):
            grade = grade_of(site, who, id)
            with within_rights(site, who, grade):
                apply_form(site.book, who, grade, form)
    except Refused as refused:
        return _page(request, site, who, id, refused, form)
    log("staff.decided", name=who.name, attempt=grade.attempt)
    if not accepts or is_waiting_for_staff(grade_of(site, who, id)):
        return go_to(site.at.review("/student", stays=int(accepts), id=id))
    return go_to(site.at.review("/student", id=following) if following else site.at.review())


@router.post("/review/undo")
def undo(request: Request, site: TheSite, who: Staff, form: SignedForm) -> Response:
    """Withdraw this marker's last step, wherever it was, and show the place."""
    visible = visible_grades(site, who)
    with deciding(site):
        undone = undo_last(site.book, visible, by=who.name)
        worded = worded_step(site, who, undone, visible)
        if worded and text_of(form, "step") not in ("", worded.key):
            raise Conflict(msg("review.undo-outdated"))
        _require_right_to_undo(site, who, undone)
    request.app.state.undone[who.name] = worded
    if isinstance(undone, ItemChange):
        log("staff.decided", name=who.name, item=undone.after.number)
        return go_to(site.at.review("/items"))
    log("staff.decided", name=who.name, students=len({student for student, _ in undone}))
    student, made = undone[0]
    check = made.action.check if isinstance(made.action, MarkCheck | ClearCheck) else ""
    if (shown := text_of(form, "across")) and (check or shown) in written_checks(site.rubric):
        at = page_of(request.app.state.answers.groups(check or shown, visible), student)
        return go_to(site.at.review("/across", check=check or shown, page=at))
    at_desk = text_of(form, "student")
    student = at_desk if any(at_desk == other for other, _ in undone) else student
    return go_to(site.at.review("/student", id=student, check=check))


def _require_right_to_undo(site: Site, who: Identity, step: Step) -> None:
    """Their rights may have changed since they took it."""
    if isinstance(step, ItemChange):
        require_own_item(site, who, step.after.number)
    elif any(isinstance(made.action, Release) for _, made in step):
        require_publisher(who)
    if isinstance(step, list) and isinstance(a := step[0][1].action, AddPoints) and a.for_class:
        require_whole_class(who)


def _neighbours(request: Request, site: Site, who: Identity, grade: Grade) -> Neighbours:
    """Before and after it, less those that a colleague has open."""
    busy = request.app.state.markers.others(who.name)
    return neighbours(visible_grades(site, who).values(), grade, busy)


def _page(
    request: Request,
    site: Site,
    who: Identity,
    student: str,
    refused: Refused | None = None,
    form: FormData | None = None,
    chosen: str = "",
    stays: bool = False,
) -> Response:
    """A student's desk, or the panel alone for its script, since marking does not change the work.

    With `stays`, it says why accepting did not finish this student.
    """
    book, state, rubric = site.book, request.app.state, site.rubric
    words, panel_only = site.words(who.language), PANEL_ONLY in request.headers
    with book.snapshot():
        grade = grade_of(site, who, student)
        version, attempt = team_version(book, grade), book.attempt(grade.attempt)
        events, items = history(book, student, words.language), book.items()
        seen = book.files_seen(attempt) if attempt else ()
        unchanged = earlier_marks(book, grade).parts
        their_marks = [
            (partner, [action_text(book, made.action, words.language) for _, made in marks])
            for partner, marks in partner_marks(book, grade)
        ]
    graded = grade.result.graded_files if grade.result else ()
    state.markers.note(who.name, student)
    others = state.markers.others(who.name)
    around = Neighbours() if panel_only else _neighbours(request, site, who, grade)
    if not (panel_only or around.after):
        around = neighbours_by_name(visible_grades(site, who).values(), grade)
    choice = attempt.choice if attempt else Choice()
    kept = [name for name in form or () if name.partition(":")[0] in KEPT]
    typed = {**edits(form), **{name: text_of(form, name) for name in kept}} if form else {}
    flagged = with_flags(site, who, grade)
    feedback = Feedback(rubric, flagged, for_staff=True)
    response = review_page(
        request,
        "panel" if panel_only else "desk",
        refused.status if refused else 200,
        grade=grade,
        feedback=feedback,
        rows=rubric_rows(feedback, items),
        code_files=[n for n in seen if n.lower().endswith(CODE_SUFFIXES) or n in graded],
        wants_reason=refused is not None and refused.message.args.get("text") == NO_REASON,
        chosen=chosen,
        panel_only=panel_only,
        work_held=request.headers.get(WORK_HELD),
        stays=stays and is_waiting_for_staff(grade),
        staff_files=attempt is not None and attempt.graded_digest != attempt.digest,
        their_marks=their_marks,
        unchanged_parts=unchanged,
        confirmed=[n for n, p in grade.parts.items() if p.mode == "suggested" and not p.pending],
        attempts=book.attempt_ids([student])[student],
        waiting=attempt is not None and attempt.state in ("queued", "grading"),
        version=version,
        events=events[::-1],
        choice=choice,
        mapping=mapping_text(choice.names),
        colleagues=[others[p.id] for p in (grade.student, *grade.partners) if p.id in others],
        before=around.before,
        after=around.after,
        standing_of=standing_of,
        held=not is_released(rubric.settings, grade, datetime.now(UTC)),
        refused=refused,
        typed=typed,
        **({} if panel_only else work_context(site, flagged, attempt)),
    )
    if not panel_only:
        response.background = BackgroundTask(
            site.views.prepare, [student, around.after, *around.further]
        )
    return response


@router.get("/review/student-view")
def student_view(request: Request, site: TheSite, who: Staff, id: str = "") -> Response:
    """What the student sees now. Their own address would outlast a marker's rights."""
    feedback = Feedback(site.rubric, as_shown(site, grade_of(site, who, id)))
    return page(request, "student.html", feedback=feedback)


@router.get("/review/state")
def grade_state(site: TheSite, who: Staff, id: str = "") -> dict[str, str | bool]:
    """An open desk asks, to show a colleague's marks and the end of a regrading."""
    grade = grade_of(site, who, id)
    attempt = site.book.attempt(grade.attempt)
    done = attempt is None or attempt.state in ("graded", "failed")
    return {"done": done, "version": team_version(site.book, grade)}
