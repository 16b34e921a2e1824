"""The staff's pages of a course: its labs, and the table of its students."""

import csv
import io
from collections import Counter
from typing import Any

from fastapi import APIRouter, Request, Response

from grader.course.outputs import as_csv, standings
from grader.course.total import Row
from grader.course.zeros import give_zeros, without_hand_in
from grader.gradebook.statements import now
from grader.marking.sharing import update_shares
from grader.marking.staff import server_address
from grader.outputs.table import inert
from grader.results import msg
from grader.server.course.site import CourseSite
from grader.server.course.student import TheCourse, labs_page, private_addresses
from grader.server.logs import log
from grader.server.pages import go_to, page
from grader.server.refusals import Refused
from grader.server.review.shared import deciding
from grader.server.rights import Publisher, requests_for, require_whole_class, students_in_sight
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.support.text import fold

PAGE = 100
UNPLACED = ("stranger", "two-rows", "two-names")
FILTERS = {
    "": lambda row: True,
    "held": lambda row: not row.final,
    "unplaced": lambda row: any(hold.cause in UNPLACED for hold in row.holds),
}

router = APIRouter()


@router.get("/review")
def course_table(
    request: Request, site: TheCourse, who: Staff, q: str = "", show: str = "", page: int = 1
) -> Response:
    """A marker gets the labs, with the numbers of their own share, and no student's name."""
    if who.marker:
        return _page(request, site, who, counts=_share_counts(site, who), rows=None, zeros={})
    everyone, words = _visible_rows(site, who), fold(q).split()[:10]
    rows = [
        row
        for row in filter(FILTERS.get(show, FILTERS[""]), everyone)
        if all(word in fold(f"{row.student.id} {row.student.name}") for word in words)
    ]
    pages, moment = max(1, -(-len(rows) // PAGE)), now()
    page = min(max(page, 1), pages)
    columns = site.table.columns if who.course is None else {}
    return _page(
        request,
        site,
        who,
        counts=standings(site.table, everyone),
        rows=rows[(page - 1) * PAGE : page * PAGE],
        sizes={name: sum(map(fits, everyone)) for name, fits in FILTERS.items()},
        zeros={id: len(without_hand_in(site.table, c, moment)) for id, c in columns.items()},
        is_served=bool(server_address(site.home)),
        search=q,
        show=show,
        page=page,
        pages=pages,
    )


@router.get("/review/student")
def as_student(request: Request, site: TheCourse, who: Publisher, id: str = "") -> Response:
    for row in _visible_rows(site, who):
        if row.student.id == id:
            return labs_page(request, site, row.student, "staff")
    raise Refused(404, msg("review.no-such-student"))


@router.post("/review/zero")
def zero(site: TheCourse, who: Publisher, form: SignedForm) -> Response:
    require_whole_class(who)
    if (lab := text_of(form, "lab")) not in site.labs:
        raise Refused(400, msg("server.bad-request"))
    with deciding(site.labs[lab]):
        site.require_same_file()
        given = give_zeros(site.table, site.table.columns[lab], by=who.name)
    log("staff.zero", name=who.name, lab=lab, students=len(given))
    return go_to(site.at.review())


@router.get("/review/grades.csv")
def grades_file(site: TheCourse, who: Publisher) -> Response:
    return _download("grades.csv", as_csv(site.table, _visible_rows(site, who)))


@router.get("/review/links.csv")
def links_file(site: TheCourse, who: Publisher) -> Response:
    """For a course with no LTI: each student's private address, to be mailed to them."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["student", "name", "email", "link"])
    students = [row.student for row in _visible_rows(site, who)]
    links = private_addresses(site, (student.id for student in students))
    for student in students:
        ids = student.id, *site.book.other_ids(student.id)
        email = next((id for id in ids if "@" in id), "")
        writer.writerow(map(inert, (student.id, student.name, email, links[student.id])))
    return _download("links.csv", text.getvalue().encode())


def _share_counts(site: CourseSite, who: Identity) -> dict[str, Counter[str]]:
    rows, counts = site.table.rows(), {}
    for id, lab in site.labs.items():
        update_shares(lab.shared_lab)
        share, entries = students_in_sight(lab, who) or (), (row.entries[id] for row in rows)
        counts[id] = Counter(entry.state for entry in entries if entry.cell.student in share)
    return counts


def _visible_rows(site: CourseSite, who: Identity) -> list[Row]:
    rows, in_sight = site.table.rows(), students_in_sight(site, who)
    return rows if in_sight is None else [row for row in rows if row.student.id in in_sight]


def _page(request: Request, site: CourseSite, who: Identity, **context: Any) -> Response:
    return page(
        request,
        "course/table.html",
        requests={id: len(requests_for(lab, who)) for id, lab in site.labs.items()},
        table=site.table,
        local=site.table.local,
        stalled=[(loop.name, loop.trouble) for loop in site.stalled()],
        lab_address=lambda lab: site.labs[lab].at.review(),
        grade_address=lambda lab, own: site.labs[lab].at.review("/student", id=own),
        student_address=lambda student: site.at.review("/student", id=student),
        **context,
    )


def _download(name: str, content: bytes) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(content, 200, headers, "text/csv")
