"""The list of the class: what is left to do, and in which order."""

import threading
import time
from bisect import bisect
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from grader.feedback.class_list import (
    ClassList,
    by_name,
    is_waiting_for_staff,
    queue_of,
    queue_order,
)
from grader.feedback.naming import id_of, name_of
from grader.scoring import Grade
from grader.server.review.across import left_to_mark
from grader.server.review.groups import like_cases
from grader.server.review.shared import review_page
from grader.server.rights import is_anonymous, visible_grades
from grader.server.sessions import Identity, Staff
from grader.server.site import Site, TheSite
from grader.support.text import fold
from grader.viewing.library import IN_LINE

PAGE = 100
PRESENT_SECONDS = 300

router = APIRouter()


class Markers:
    """Who has which hand-in open, so that two markers are not sent to the same one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._at: dict[str, tuple[str, float]] = {}

    def note(self, marker: str, student: str) -> None:
        with self._lock:
            self._at[marker] = student, time.monotonic()

    def others(self, marker: str) -> dict[str, str]:
        """Student's id → the colleague who opened their desk in the last few minutes."""
        since = time.monotonic() - PRESENT_SECONDS
        with self._lock:
            return {s: name for name, (s, at) in self._at.items() if name != marker and at > since}


class Neighbours(NamedTuple):
    """The ids around a student. Empty where there is nobody."""

    before: str = ""
    after: str = ""
    further: tuple[str, ...] = ()
    """The few who follow `after`."""


def neighbours(grades: Iterable[Grade], grade: Grade, busy: Collection[str]) -> Neighbours:
    """Among those who wait for staff and are not `busy`.

    After the last comes the first.
    """

    def is_free(case: Grade) -> bool:
        team = case.student, *case.partners
        is_own = grade.student in team and case.reviews == grade.reviews
        return not is_own and is_waiting_for_staff(case) and not any(m.id in busy for m in team)

    cases = queue_of(grades)
    at = bisect(cases, queue_order(grade), key=queue_order)
    before, after = (
        (case.student.id for case in some if is_free(case))
        for some in (cases[:at][::-1], cases[at:] + cases[:at])
    )
    return Neighbours(next(before, ""), next(after, ""), tuple(islice(after, IN_LINE - 2)))


def neighbours_by_name(grades: Iterable[Grade], grade: Grade) -> Neighbours:
    """In the whole class."""
    ids = ["", *(other.student.id for other in by_name(grades)), ""]
    at = ids.index(grade.student.id)
    return Neighbours(ids[at - 1], ids[at + 1])


@router.get("/review")
def to_do(request: Request, site: TheSite, who: Staff, page: int = 1) -> Response:
    return _page(request, site, who, None, page)


@router.get("/review/class")
def everyone(request: Request, site: TheSite, who: Staff, q: str = "", page: int = 1) -> Response:
    return _page(request, site, who, q, page)


def _page(request: Request, site: Site, who: Identity, search: str | None, page: int) -> Response:
    """The one list of the class: those who are left to do, or everyone who fits a search."""
    grades, rubric = visible_grades(site, who), site.rubric
    listed = ClassList(grades.values())
    cases = rows = listed.to_do
    if search is not None:
        words = fold(search).split()[:10]
        shown = (name_of,) if is_anonymous(site, who) else (id_of, name_of)
        rows = by_name(
            grade
            for grade in grades.values()
            if all(any(word in fold(text(grade.student)) for text in shown) for word in words)
        )
    others, left = request.app.state.markers.others(who.name), left_to_mark(site, grades)
    free = (g for g in cases if is_waiting_for_staff(g) and g.student.id not in others)
    say, pages = site.words(who.language).plain, max(1, -(-len(rows) // PAGE))
    page = min(max(page, 1), pages)
    first = next(free, next(iter(cases), None))
    site.views.prepare([first.student.id] if first else [])
    return review_page(
        request,
        "queue",
        search=search,
        listed=listed,
        groups=like_cases(rubric, grades.values(), say),
        written=[(check, left[check.id]) for check in rubric.checks if check.id in left],
        first=first,
        others=others,
        rows=rows[(page - 1) * PAGE : page * PAGE],
        counts={"to-do": len(cases), "everyone": len(grades), "shown": len(rows)},
        page=page,
        pages=pages,
    )
