"""The page that fills in the LMS's grade file, as `grader export` does."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData, UploadFile

from grader import systems
from grader.delivery.export.grade_file import grade_files
from grader.delivery.export.placing import AGAIN as GRADE_AGAIN
from grader.delivery.export.run import export
from grader.errors import UserError
from grader.feedback.class_list import ClassList
from grader.intake.roster import read_roster
from grader.messages import Language, speaking, staff_language, tell
from grader.results import msg
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.forms import FormWithFiles, number_in
from grader.server.review.shared import review_page
from grader.server.rights import Publisher, require_whole_class, visible_grades
from grader.server.sessions import Identity, text_of
from grader.server.site import Site, TheSite

router = APIRouter()


CONTROLS = {
    "--accept-changes": "review.export.accept",
    "--again": "review.export.again",
    "--as-graded": "review.export.as-graded",
    "--column": "review.export.column",
    "--overwrite": "review.export.overwrite",
    "--roster": "review.export.file",
}
"""The label on the page of each option that an export's report may advise."""

FinalGrades = dict[str, tuple[float | None, str]]
"""The score and the comment of each student whose grade is final."""


class Exported(NamedTuple):
    """The last export with a grade. It stays in memory, so that no copy outlives the server."""

    files: dict[str, bytes]
    """In the order in which they are imported."""
    report: list[str]
    language: Language
    grades: FinalGrades
    empty_report: list[str] | None = None
    """That of a later export, which held no grade."""


@router.get("/review/export")
def exporting(request: Request, site: TheSite, who: Publisher, download: str = "") -> Response:
    if not download:
        return _page(request, site, who)
    last = _last(request, who)
    if last is None or download not in last.files:
        raise Refused(404, msg("server.not-found"))
    headers = {"content-disposition": f'attachment; filename="{download}"'}
    return Response(last.files[download], 200, headers, "application/octet-stream")


@router.post("/review/export")
def run_export(
    request: Request,
    site: TheSite,
    who: Publisher,
    form: FormWithFiles,
) -> Response:
    require_whole_class(who)
    try:
        with tempfile.TemporaryDirectory() as scratch, speaking(site.words(who.language).language):
            request.app.state.exported = _export(
                site, who, form, Path(scratch), _last(request, who)
            )
    except Refused as refused:
        return _page(request, site, who, refused, form)
    site.changes.notify()
    log("staff.exported", name=who.name)
    return go_to(site.at.review("/export"))


def _export(
    site: Site, who: Identity, form: FormData, scratch: Path, last: Exported | None
) -> Exported:
    upload, given, out = form.get("roster"), None, scratch / "out"
    content = site.book.blob("roster")
    if isinstance(upload, UploadFile) and upload.filename:
        given, content = scratch / "roster", upload.file.read()
        given.write_bytes(content)
        # A file of unknown age counts as old: it then cannot undo what was changed in the LMS.
        saved = min(number_in(form, "saved") / 1000, given.stat().st_mtime)
        os.utime(given, (saved, saved))
    name = upload.filename if given and isinstance(upload, UploadFile) else None

    def plain(text: str) -> str:
        """Without the paths of this machine, or the options of the command."""
        text = _with_controls(text)
        return text.replace(f"{out}{os.sep}", "").replace(str(scratch / "roster"), name or "")

    try:
        lms = read_roster(content, name or "roster").lms if content else None
        if lms is None or lms not in grade_files():
            raise Refused(422, msg("review.export.no-file"))
        report = export(
            site.book,
            lms,
            out,
            given,
            column_title=text_of(form, "column"),
            accept="accept" in form,
            overwrite="overwrite" in form,
            again="again" in form,
            as_graded="as-graded" in form,
            by=who.name,
            refresh=site.refresh_outputs,
        )
    except UserError as error:
        raise Refused(422, msg("review.export.refused", cause=plain(str(error)))) from None
    if not report.grades:
        lines = [plain(line) for line in report.lines if str(report.files[0]) not in line]
        return (last or Exported({}, [], staff_language(), {}))._replace(empty_report=lines)
    files = {path.name: path.read_bytes() for path in report.files}
    return Exported(files, list(map(plain, report.lines)), staff_language(), _final_grades(site))


def _with_controls(text: str) -> str:
    """Name the page's boxes in place of the options. Advice about `grader grade` stays."""

    def label(found: re.Match[str]) -> str:
        control = CONTROLS.get(found[0])
        return tell("review.export.control", label=tell(control)) if control else found[0]

    return re.sub("|".join(map(re.escape, (tell(GRADE_AGAIN), *CONTROLS))), label, text)


def _final_grades(site: Site) -> FinalGrades:
    return {s: (g.score, g.comment) for s, g in site.roll.grades().items() if g.final}


def _changed_since(site: Site, last: Exported | None) -> int:
    """How many grades are no longer what they were when the files on offer were written."""
    if last is None or not last.files:
        return 0
    return len({student for student, _ in last.grades.items() ^ _final_grades(site).items()})


def _last(request: Request, who: Identity) -> Exported | None:
    return request.app.state.exported if who.course is None else None


def _page(
    request: Request,
    site: Site,
    who: Identity,
    refused: Refused | None = None,
    typed: FormData | None = None,
) -> Response:
    return review_page(
        request,
        "export",
        refused.status if refused else 200,
        listed=ClassList(visible_grades(site, who).values()),
        systems=[systems.titles()[name] for name in grade_files()],
        has_roster=bool(site.book.blob("roster")),
        last=_last(request, who),
        changed=_changed_since(site, _last(request, who)),
        refused=refused,
        typed=typed or {},
    )
