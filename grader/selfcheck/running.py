"""One run of the self-check, or one after each change: the summary, the page and the zip."""

import gc
import json
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grader.assignment import Assignment
from grader.documents import start_reader
from grader.documents.collect import handout_ngrams
from grader.documents.gallery import look_ahead
from grader.errors import GraderFault, UserError
from grader.feedback import all_public_pass, check_summary, load_student_page, student_page
from grader.intake.kit_files import PAGE, without_kit_files
from grader.results import Choice, Files, Message, msg
from grader.selfcheck.console import Console
from grader.selfcheck.packing import pack, parcel_of
from grader.selfcheck.work import changes, read_files
from grader.settings import Language

if TYPE_CHECKING:
    from grader.sandbox import Backend
    from grader.selfcheck.grading import SelfCheck
    from grader.selfcheck.kernel import LiveNotebook

PAGE_FILE = "self-check.html"
PATIENCE_SECONDS = 3
MOST_UNSAVED = 5


@dataclass(frozen=True)
class Request:
    path: Path
    language: Language | None = None
    watch: bool = False
    pack: bool = False
    page: Path | None = None
    browse: bool = False
    backend: "Backend" = "none"
    kit: Path | None = None
    history: Path | None = None
    """The text of each cell that the calling kernel has run, as JSON."""
    live: bool = False
    """Those cells are checked, in the place of their saved versions."""
    inline: Path | None = None
    """A copy of the page, to show in place of what is printed before a form feed."""


def run(assignment: Assignment, request: Request) -> int:
    """The exit status: 0 if all public checks pass, else 1. Raises UserError."""
    console = Console(request.language or assignment.settings.language)
    if request.watch and request.pack:
        raise UserError(console.say("kit.watch-or-pack"))
    if request.watch and request.inline:
        raise UserError(console.say("kit.watch-in-cell"))
    work, notebook = _read(assignment, request, console)
    parcel = parcel_of(work, request.path, assignment, console.say) if request.pack else None
    work = parcel.files if parcel else work
    start_reader()
    from grader.selfcheck.grading import SelfCheck  # imported while the reader starts

    checker = SelfCheck(assignment, request.backend, work)
    with checker.grader, ThreadPoolExecutor(1) as idle:
        # While the checks wait for the student's code.
        idle.submit(handout_ngrams, tuple(assignment.given.items()))
        idle.submit(look_ahead, work)
        idle.submit(load_student_page)
        if request.watch:
            return _watch(checker, request, console)
        passed, notes = _check(checker, work, request, console, request.browse, notebook)
    if parcel:
        print("\f" if request.inline else "")
        pack(parcel, _zip_path(assignment.settings.name, request), passed, notes, console)
    return int(not passed)


def _read(
    assignment: Assignment, request: Request, console: Console
) -> tuple[Files, "LiveNotebook | None"]:
    """The work to check, and its notebook if that is live. Refuses to pack an unsaved one."""
    files = read_files(request.path, console.say)
    work = without_kit_files(files)
    if not (request.history and (request.live or request.pack)):
        return work, None
    from grader.selfcheck.kernel import live_notebook

    history, settings = json.loads(request.history.read_bytes()), assignment.settings
    # The student's own come first, then the kit's notebook, in which nothing is saved yet.
    notebook = live_notebook(
        history, {**work, **files}, settings.code.names, f"{settings.name}.ipynb"
    )
    if request.live:
        return without_kit_files({**files, notebook.name: notebook.content}), notebook
    if notebook.unsaved:
        cells = [msg("kit.pack.cell", start=start) for start in notebook.unsaved[:MOST_UNSAVED]]
        raise UserError(console.say("kit.pack.unsaved", file=notebook.name, cells=cells))
    return work, None


def _watch(checker: "SelfCheck", request: Request, console: Console) -> int:
    gc.enable()  # check.py turns it off, which suits a single check only
    passed, browse = False, request.browse
    with suppress(KeyboardInterrupt):
        for work in changes(request.path, console):
            console.line(f" {time.strftime('%H:%M:%S')} ".center(79, "="))
            try:
                passed, _ = _check(checker, work, request, console, browse)
            except GraderFault as fault:
                console.warn("kit.fault", cause=str(fault))
            browse = False
            console.tell("kit.watching")
    return int(not passed)


def _check(
    checker: "SelfCheck",
    work: Files,
    request: Request,
    console: Console,
    browse: bool,
    notebook: "LiveNotebook | None" = None,
) -> tuple[bool, tuple[Message, ...]]:
    """Show the summary and save the page. Gives whether all checks pass, and the notes."""
    subject, choice = msg("kit.checked-files", path=request.path.resolve().name), Choice()
    if notebook:
        subject = msg("kit.checked-cells", file=notebook.name)
        choice = Choice(files=(notebook.name,) if notebook.has_graded_code else ())
    console.tell(subject)
    with _if_slow(console, checker.settings.sandbox.cpu):
        rubric, grade = checker.run(work, choice)
    language = console.say.language
    print(check_summary(rubric, grade, language, encoding=console.encoding), flush=True)
    left_out = [
        msg(
            "kit.left-out",
            part=rubric.settings.parts[part].title.say(language),
            why=why.say(language),
        )
        for part, why in checker.left_out.items()
    ]
    for message in left_out:
        console.tell(message)
    if page := request.page or (Path(PAGE_FILE) if request.browse else None):
        html = student_page(rubric, grade, language, self_check=True, facts=[subject, *left_out])
        if request.inline:
            request.inline.write_text(html, "utf-8")
        if _saved(html, page, console):
            console.tell("kit.page", path=str(page))
            if browse:
                import webbrowser

                webbrowser.open(page.resolve().as_uri())
    return all_public_pass(rubric, grade), grade.result.findings.notes if grade.result else ()


@contextmanager
def _if_slow(console: Console, limit: float) -> Iterator[None]:
    """Tells a student who is looking at a silent terminal that the wait has an end."""
    timer = threading.Timer(PATIENCE_SECONDS, console.warn, [msg("kit.slow", seconds=limit)])
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _saved(html: str, page: Path, console: Console) -> bool:
    """A page that cannot be saved costs neither the summary nor a file of the student's."""
    try:
        if page.is_file() and (before := page.read_bytes()) and PAGE not in before:
            console.warn("kit.page-in-the-way", path=str(page))
            return False
        page.write_text(html, "utf-8")
    except OSError as error:
        console.warn("kit.page-not-written", path=str(page), cause=error.strerror)
        return False
    return True


def _zip_path(name: str, request: Request) -> Path:
    """Where no later check, pack or grading can take it for part of the work."""
    path = request.path.resolve()
    in_kit = request.kit and path.is_relative_to(request.kit)
    return (request.kit if request.kit and in_kit else path.parent) / f"{name}-hand-in.zip"
