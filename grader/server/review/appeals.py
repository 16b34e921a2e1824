"""After an appeal: staff edit or replace a student's files, or give the whole class a bonus."""

import json
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData, UploadFile

from grader import marking
from grader.gradebook import Gradebook
from grader.intake import unpack
from grader.results import Files, msg
from grader.scoring import AddPoints, Decision, Grade
from grader.server.logs import log
from grader.server.pages import go_to
from grader.server.refusals import Refused
from grader.server.review.forms import FormWithFiles, number_in
from grader.server.review.shared import deciding, grade_of, review_page
from grader.server.rights import SeesNames, require_publisher, require_whole_class, within_rights
from grader.server.sessions import Identity, SignedForm, Staff, text_of
from grader.server.site import Site, TheSite
from grader.support.text import decode, unix_lines

EDITABLE = (".py", ".ipynb", ".md", ".txt", ".tex")
MAX_EDITED = 300_000
"""Characters that a page offers to edit. A longer file can be replaced."""

router = APIRouter()


@router.get("/review/student-files")
def files(
    request: Request, site: TheSite, who: SeesNames, id: str = "", file: str = ""
) -> Response:
    return _files_page(request, site, who, grade_of(site, who, id), file)


@router.post("/review/student-files")
def replace(
    request: Request,
    site: TheSite,
    who: SeesNames,
    form: FormWithFiles,
    id: str = "",
    file: str = "",
) -> Response:
    grade, reason = grade_of(site, who, id), text_of(form, "reason")
    try:
        sent = (each for each in form.getlist("upload") if isinstance(each, UploadFile))
        given: Files = {each.filename: each.file.read() for each in sent if each.filename}
        texts = [unix_lines(str(text)) for text in form.getlist("text")]
        if grade.attempt and texts:
            edited = site.viewer.call(_edited, site.book.folder, grade.attempt, file, texts)
            if given and edited:
                raise Refused(422, msg("review.appeal.both"))
            given = given or edited
        if not given:
            raise Refused(422, msg("review.appeal.nothing"))
        with deciding(site), within_rights(site, who, grade):
            marking.require_unchanged(site.book, grade_of(site, who, id), text_of(form, "version"))
            marking.replace_files(site.book, id, given, by=who.name, reason=reason)
    except Refused as refused:
        return _files_page(request, site, who, grade_of(site, who, id), file, refused, form)
    log("staff.decided", name=who.name, attempt=grade.attempt)
    return go_to(site.at.review("/student", id=id))


@router.get("/review/bonus")
def bonus(request: Request, site: TheSite, who: Staff) -> Response:
    require_publisher(who)
    return _bonus_page(request, site, who)


@router.post("/review/bonus")
def give_bonus(request: Request, site: TheSite, who: Staff, form: SignedForm) -> Response:
    require_whole_class(who)
    try:
        with deciding(site):
            # After a double click, the form comes again.
            if text_of(form, "version") != str(site.book.class_decisions()):
                raise marking.Conflict(msg("marking.conflict"))
            if number := number_in(form, "undo"):
                marking.withdraw_class_bonus(site.book, by=who.name, number=number)
            else:
                points, reason = text_of(form, "points"), text_of(form, "reason")
                marking.add_for_class(site.book, points, by=who.name, reason=reason)
    except Refused as refused:
        return _bonus_page(request, site, who, refused, form)
    log("staff.decided", name=who.name)
    return go_to(site.at.review("/bonus"))


def _files_page(
    request: Request,
    site: Site,
    who: Identity,
    grade: Grade,
    file: str,
    refused: Refused | None = None,
    typed: FormData | None = None,
) -> Response:
    names, texts = list[str](), list[str]()
    if grade.attempt:
        graded = grade.result.graded_files if grade.result else ()
        first = file or [*(each.slip.file for each in grade.slips), *graded, ""][0]
        names, file, texts = site.viewer.call(_editable, site.book.folder, grade.attempt, first)
    return review_page(
        request,
        "appeal",
        refused.status if refused else 200,
        grade=grade,
        version=marking.team_version(site.book, grade),
        names=names,
        file=file,
        texts=typed.getlist("text") if typed else texts,
        reason=text_of(typed, "reason") if typed else "",
        refused=refused,
    )


def _bonus_page(
    request: Request,
    site: Site,
    who: Identity,
    refused: Refused | None = None,
    typed: FormData | None = None,
) -> Response:
    standing, grades = site.book.class_decisions(), site.roll.grades()
    given: dict[int, Decision] = {}
    for own in site.book.decisions(list(grades)).values() if standing else ():
        given |= {d.number: d for d in own if d.number in standing}
    return review_page(
        request,
        "bonus",
        refused.status if refused else 200,
        bonuses=[made for made in given.values() if isinstance(made.action, AddPoints)],
        version=str(standing),
        set_by_hand=sum(grade.by_staff for grade in grades.values()),
        refused=refused,
        typed=typed or {},
    )


# These open a student's archives, so they run in the side process.


def _editable(folder: Path, attempt: int, wanted: str) -> tuple[list[str], str, list[str]]:
    """The files that can be edited, the one that is shown, and its text or its cells."""
    own = _files(folder, attempt)
    names = sorted(name for name in own if name.lower().endswith(EDITABLE))[:200]
    shown = wanted if wanted in names else next(iter(names), "")
    return names, shown, _texts(shown, own[shown]) if shown else []


def _edited(folder: Path, attempt: int, name: str, texts: list[str]) -> Files:
    """The file with these texts in place of its own. Nothing, if they are the same."""
    content = _files(folder, attempt).get(name, b"")
    # A browser shows a null character as this other one, and sends that back.
    before = [text.replace("\0", "\ufffd") for text in _texts(name, content)]
    if not content or texts == before or len(texts) != len(before):
        return {}
    if notebook := _notebook(name, content):
        for cell, text in zip(notebook["cells"], texts, strict=True):
            cell["source"] = text
        return {name: json.dumps(notebook, indent=1).encode()}
    return {name: texts[0].encode(errors="replace")}


def _files(folder: Path, number: int) -> Files:
    with Gradebook.open(folder) as book:
        attempt = book.attempt(number)
        return unpack(book.files(attempt))[0] if attempt else {}


def _texts(name: str, content: bytes) -> list[str]:
    notebook = _notebook(name, content)
    texts = ["".join(c["source"]) for c in notebook["cells"]] if notebook else [decode(content)]
    return [unix_lines(text) for text in texts] if sum(map(len, texts)) <= MAX_EDITED else []


def _notebook(name: str, content: bytes) -> dict[str, Any] | None:
    """None for any other file, and for a damaged notebook, which is then edited as text."""
    try:
        notebook: dict[str, Any] = json.loads(decode(content)) if name.endswith(".ipynb") else {}
        for cell in notebook["cells"]:
            "".join(cell["source"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return notebook
