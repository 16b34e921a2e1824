"""What all review pages have in common: their frame, and reading their forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from fastapi import Request, Response
from starlette.datastructures import FormData

from grader.errors import GraderFault, UserError
from grader.marking import Conflict, last_step
from grader.results import msg
from grader.scoring import Grade
from grader.server.pages import page
from grader.server.refusals import Refused
from grader.server.review.undoing import worded_step
from grader.server.rights import (
    as_seen,
    may_organise,
    requests_for,
    sees,
    sees_destination,
    visible_grades,
)
from grader.server.sessions import Identity, identity_of
from grader.server.site import Site


def review_page(request: Request, name: str, /, status: int = 200, **context: Any) -> Response:
    site: Site = request.app.state.site
    who = identity_of(request)
    assert who
    seen = {name for name in site.outbox.served if sees_destination(site, who, name)}
    queues = (sender.queue for sender in site.outbox.senders)
    held_up = sum(len(queue.changed) for queue in queues if queue.destination.name in seen)
    held_up += sum(bool(r.trouble) for r in site.outbox.waiting() if r.destination in seen)
    grades = visible_grades(site, who)
    context |= {
        "last_step": worded_step(site, who, last_step(site.book, grades, who.name), grades),
        "undone": request.app.state.undone.pop(who.name, None),
        "address": site.at.review,
        "as_json": lambda value: msgspec.json.encode(value).decode(),
        "rubric": site.rubric,
        "held_up": held_up,
        "open_requests": len(requests_for(site, who)),
        "organises": may_organise(site, who),
        "stalled": [(loop.name, loop.trouble) for loop in site.stalled()],
    }
    return page(request, f"server/{name}.html", status, None, **context)


def ticked(form: FormData) -> dict[str, str]:
    """The students whose boxes are ticked, each with the version of the grade that was shown."""
    pairs = (str(value).partition(":") for value in form.getlist("student"))
    return {student: version for version, _, student in pairs}


@contextmanager
def deciding(site: Site) -> Iterator[None]:
    """One transaction, whose refusals are worded for a page.

    A grade is not given up for a regrading that cannot take place.
    """
    try:
        with site.book.transaction():
            waiting = site.book.queue_length()
            yield
            if site.book.queue_length() > waiting:
                _require_grading(site)
    except Conflict as error:
        raise Refused(409, error.message) from None
    except UserError as error:
        raise Refused(422, msg("review.said", text=error.message)) from None
    site.changes.notify()


def _require_grading(site: Site) -> None:
    try:
        site.require_grading()
    except (UserError, GraderFault) as error:
        raise Refused(422, msg("review.desk.cannot-regrade", cause=error.message)) from None


def grade_of(site: Site, who: Identity, student: str) -> Grade:
    for grade in as_seen(
        site, who, site.book.grades([student] if sees(site, who, student) else [])
    ):
        return grade
    raise Refused(404, msg("review.no-such-student"))
