"""The queue of those who need a look, most points at stake first, and the list of the class."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Request, Response

from grader.scoring import Grade
from grader.server.review.groups import like_cases
from grader.server.review.shared import by_name, review_page
from grader.server.rights import visible_grades
from grader.server.sessions import Staff
from grader.server.site import TheSite
from grader.support.text import fold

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


def queue_of(grades: Iterable[Grade]) -> list[Grade]:
    """Doubts first, then work to mark. A team is listed once, unless its reviews differ."""
    cases: dict[object, Grade] = {}
    for grade in by_name(grade for grade in grades if grade.reviews or grade.fault):
        doubts = tuple(review.key for review in grade.reviews)
        cases.setdefault((grade.attempt or grade.student.id, doubts), grade)
    return sorted(cases.values(), key=lambda g: (not (g.doubts or g.fault), -at_stake(g)))


def at_stake(grade: Grade) -> float:
    return grade.max_score if grade.fault else grade.at_stake


@router.get("/review")
def queue(request: Request, site: TheSite, who: Staff, page: int = 1) -> Response:
    grades = visible_grades(site, who).values()
    cases = queue_of(grades)
    return review_page(
        request,
        "queue",
        states=Counter(map(_state, grades)),
        groups=like_cases(site.rubric, grades),
        at_stake=at_stake,
        others=request.app.state.markers.others(who.name),
        **_paged(cases, page),
    )


@router.get("/review/class")
def everyone(request: Request, site: TheSite, who: Staff, q: str = "", page: int = 1) -> Response:
    words = fold(q).split()[:10]
    found = (
        grade
        for grade in visible_grades(site, who).values()
        if all(word in fold(f"{grade.student.id} {grade.student.name}") for word in words)
    )
    return review_page(request, "class", q=q, **_paged(by_name(found), page))


def _state(grade: Grade) -> str:
    if grade.score is None:
        return grade.state
    return "review" if grade.doubts else "to-mark" if grade.reviews else "final"


def _paged(grades: list[Grade], page: int) -> dict[str, Any]:
    pages = max(1, -(-len(grades) // PAGE))
    page = min(max(page, 1), pages)
    rows = grades[(page - 1) * PAGE : page * PAGE]
    return {"rows": rows, "total": len(grades), "page": page, "pages": pages}
