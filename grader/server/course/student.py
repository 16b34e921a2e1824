"""A student's one page for a course: their labs, dates and feedback."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Depends, Request, Response
from itsdangerous import BadData

from grader.course.total import Entry
from grader.gradebook.regrades import requests_of
from grader.gradebook.statements import now
from grader.marking.staff import server_address
from grader.results import Author, msg
from grader.scoring import RegradeRequest
from grader.server.course.site import CourseSite
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.sessions import Student
from grader.server.site import Site

PRIVATE = "page of labs"

Reader = Literal["student", "holder", "staff"]
"""The student signed in, whoever holds their private address, or an instructor."""

router = APIRouter()


async def _course(request: Request) -> CourseSite:
    site: CourseSite = request.app.state.site
    return site


TheCourse = Annotated[CourseSite, Depends(_course)]


class Links(NamedTuple):
    page: str
    """Where they hand in. Empty if this reader cannot."""
    feedback: str
    requests: Sequence[RegradeRequest]


@router.get("/me")
def own_labs(request: Request, site: TheCourse, who: Student) -> Response:
    return labs_page(request, site, Author(who.id, who.name), "student")


@router.get("/course/{token}")
def private_labs(request: Request, site: TheCourse, token: str) -> Response:
    """For whoever holds the address. It signs nobody in, so nothing can be handed in from it."""
    try:
        student = site.table.people.get(site.signer(PRIVATE).loads(token))
    except BadData:
        student = None
    if student is None:
        raise Refused(404, msg("server.not-found"))
    return labs_page(request, site, student, "holder")


@router.get("/feedback/{token}")
def earlier_feedback(site: TheCourse, token: str) -> Response:
    return _in_its_lab(site, "feedback", token)


@router.get("/status/{token}")
def earlier_status(site: TheCourse, token: str) -> Response:
    return _in_its_lab(site, "status", token)


def private_addresses(site: CourseSite, students: Iterable[str]) -> dict[str, str]:
    """On the course's server, even when a desk on this machine gives them out."""
    if not (server := server_address(site.home)):
        raise Refused(409, msg("course.links-need-server"))
    signer = site.signer(PRIVATE)
    return {student: f"{server}/course/{signer.dumps(student)}" for student in students}


def labs_page(request: Request, site: CourseSite, student: Author, reader: Reader) -> Response:
    table, moment = site.table, now()
    table.refresh()
    [row] = table.rows_afresh([student])
    closed = [id for id, lab in site.labs.items() if lab.opens and moment < lab.opens]
    return page(
        request,
        "course/me.html",
        frame="*" if reader == "holder" else None,
        table=table,
        row=row,
        local=table.local,
        reader=reader,
        closed=closed,
        links={
            id: _links(site.labs[id], entry, reader)
            for id, entry in row.entries.items()
            if id not in closed
        },
    )


def _links(lab: Site, entry: Entry, reader: Reader) -> Links:
    cell, feedback = entry.cell, ""
    if cell.attempt:
        # Before the release, which attempt is the best would tell of hidden results.
        latest = lab.book.attempt_ids([cell.student])[cell.student][-1:]
        [attempt] = [cell.attempt] if entry.shown or not latest else latest
        token = lab.token("feedback", cell.student, attempt)
        feedback = lab.at(f"/me/{attempt}" if reader == "student" else f"/feedback/{token}")
    page = lab.at("/me") if reader == "student" else ""
    return Links(page, feedback, requests_of(lab.book, [cell.student])[cell.student])


def _in_its_lab(site: CourseSite, purpose: str, token: str) -> Response:
    """Leads on from an address that a lab gave out while it was served alone."""
    for lab in site.labs.values():
        if lab.holder(purpose, token):
            return go_to(lab.at(f"/{purpose}/{token}"))
    raise Refused(404, msg("server.not-found"))
