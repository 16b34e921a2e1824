"""The list of regrade requests. Each is answered on its student's desk, beside the work."""

from fastapi import APIRouter, Request, Response

from grader.server.review.shared import review_page
from grader.server.rights import requests_for, visible_grades
from grader.server.sessions import Staff
from grader.server.site import TheSite

ANSWERED_SHOWN = 100

router = APIRouter()


@router.get("/review/requests")
def requests(request: Request, site: TheSite, who: Staff) -> Response:
    grades = visible_grades(site, who)
    answered = [
        (grade, asked)
        for grade in grades.values()
        for asked in grade.requests
        if asked.answer and asked.asker and asked.asker.id == grade.student.id
    ]
    return review_page(
        request,
        "requests",
        waiting=[
            (grades[routed.student], routed.request, routed.recipient)
            for routed in requests_for(site, who)
            if routed.student in grades
        ],
        answered=sorted(answered, key=lambda pair: -pair[1].number)[:ANSWERED_SHOWN],
    )
