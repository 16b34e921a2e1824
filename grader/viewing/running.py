"""Run it: a student's own script or notebook, run in the sandbox because a marker asked.

Nothing here is stored, and no grade depends on it.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from grader.assignment import Assignment
from grader.documents.limits import CAUSES
from grader.documents.model import Unreadable
from grader.errors import GraderFault, UserError
from grader.loading import payload_of
from grader.results import Files, Message, Record, msg
from grader.sandbox import Backend, Sandbox, Session, Stopped, StudentError, prepare
from grader.sandbox.guest.loading import SELF
from grader.viewing import limits
from grader.viewing.capped import in_child, sendable
from grader.viewing.draft import as_on_a_terminal
from grader.viewing.notes import file_and_cell
from grader.viewing.run_input import RunInput
from grader.viewing.work import picture_from

KEPT_RUNS = 8
GRACE_SECONDS = 5
"""After the time is up, the sandbox ends code that will not be interrupted."""
PNG = b"\x89PNG\r\n\x1a\n"

Kind = Literal["text", "error", "plot"]
Ending = Literal["finished", "failed", "time"]


class RunOutput(Record, frozen=True):
    kind: Kind
    cell: int
    text: str = ""
    jpeg: bytes = b""


@dataclass
class RunReport:
    """It grows while the run goes on."""

    file: str
    outputs: list[RunOutput] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    ending: Message | None = None
    """None until it has ended."""

    def note(self, message: Message) -> None:
        if message not in self.notes:
            self.notes.append(message)


class RunUnderWay(Exception):
    """Another file is being run."""


class Runs:
    """Runs one file at a time, and remembers the last few reports."""

    def __init__(self, assignment: Callable[[], Assignment], backend: Backend) -> None:
        self._assignment = assignment
        # Grading may be unconfined for one's own code. A button never runs a student's so.
        self._backend: Backend = "docker" if backend == "none" else backend
        self._reports: OrderedDict[tuple[str, str], RunReport] = OrderedDict()
        self._lock = threading.Lock()

    def report(self, digest: str, name: str) -> RunReport | None:
        return self._reports.get((digest, name))

    def start(self, digest: str, upload: Files, name: str) -> RunReport:
        """`digest` is the upload's. Asking for the run that is under way joins it."""
        with self._lock:
            for key, earlier in self._reports.items():
                if earlier.ending is None:
                    if key != (digest, name):
                        raise RunUnderWay
                    return earlier
            report = self._reports[digest, name] = RunReport(name)
            self._reports.move_to_end((digest, name))
            if len(self._reports) > KEPT_RUNS:
                self._reports.popitem(last=False)
        threading.Thread(target=self._run, args=(upload, report), daemon=True).start()
        return report

    def _run(self, upload: Files, report: RunReport) -> None:
        ending = msg("server.fault")
        try:
            ending = run_file(self._assignment(), self._backend, upload, report)
        except Unreadable as error:
            ending = msg("viewing.unopened", cause=CAUSES[error.cause])
        except (UserError, GraderFault) as error:
            ending = msg("viewing.run.fault", cause=error.message)
        finally:
            report.ending = ending


def run_file(assignment: Assignment, backend: Backend, upload: Files, report: RunReport) -> Message:
    """Run `report.file`, and add to the report as it goes. Gives how it ended."""
    given: RunInput = in_child(
        "files_to_run", sendable(upload), report.file, gives=RunInput, caps=limits.UPLOAD_CAPS
    )
    report.notes += given.notes
    if not given.sources:
        return msg("viewing.run.no-code")
    try:
        environment = prepare(backend, assignment.sandbox, assignment.folder)
    except UserError as error:
        report.note(msg("viewing.run.cause", cause=error.message))
        return msg("viewing.run.no-sandbox")
    settings = replace(environment.settings, budget=3 * limits.RUN_SECONDS + 60)
    with (
        Sandbox(replace(environment, settings=settings)) as sandbox,
        sandbox.session(_payload(assignment), given.files, seed=1) as session,
    ):
        try:
            return _run_sources(session, given, report)
        except Stopped as stopped:
            return msg("viewing.run.stopped", cause=stopped.message)
        except (StudentError, msgspec.ValidationError):  # it has tampered with its own process
            return msg("viewing.run.stopped", cause=msg("sandbox.garbled"))


def _payload(assignment: Assignment) -> dict[str, Any]:
    guest = {p[:-3]: (text, b"") for p, text in assignment.guest.items() if p.endswith(".py")}
    return payload_of("") | {"guest": guest, "supplied": assignment.settings.code.supplied}


def _run_sources(session: Session, given: RunInput, report: RunReport) -> Message:
    """A notebook goes on after a cell that fails."""
    is_notebook = given.sources[0].file != report.file
    session.find(f"{SELF}.whole_run.start")(report.file, is_notebook, limits.RUN_PLOTS)
    run, left, failed = session.find(f"{SELF}.whole_run.run"), float(limits.RUN_SECONDS), False
    session.next_check(cpu=left + GRACE_SECONDS)  # once only, since it seeds the generators
    for source in given.sources:
        started = time.monotonic()
        said = run(source.file, source.text, max(left, 0.01))
        left -= time.monotonic() - started
        ending, shown = msgspec.convert(said, tuple[Ending, list[tuple[Kind, bytes]]])
        cell = file_and_cell(source.file)[1] if is_notebook else 0
        for output in _outputs(shown[: 4 * limits.RUN_PLOTS], cell, report):
            report.outputs.append(output)
        if ending == "time" or (left <= 0 and source is not given.sources[-1]):
            return msg("viewing.run.time", seconds=limits.RUN_SECONDS)
        failed |= ending == "failed"
    if failed:
        return msg("viewing.run.cell-failed" if is_notebook else "viewing.run.failed")
    return msg("viewing.run.finished")


def _outputs(shown: list[tuple[Kind, bytes]], cell: int, report: RunReport) -> Iterator[RunOutput]:
    """The sandbox's word is the student's, so the limits are applied again, and plots redrawn."""
    for kind, content in shown:
        if kind != "plot":
            room = limits.RUN_CHARACTERS - sum(len(output.text) for output in report.outputs)
            text = as_on_a_terminal(content[:50_000].decode(errors="replace")).rstrip()
            if len(text) > room or "\n[…]\n" in text:
                report.note(msg("viewing.run.long-output"))
            if text[:room]:
                yield RunOutput(kind, cell, text[:room])
        elif sum(output.kind == "plot" for output in report.outputs) >= limits.RUN_PLOTS:
            report.note(msg("viewing.left-out.pictures", limit=limits.RUN_PLOTS))
        else:
            picture = picture_from(content) if content.startswith(PNG) else None
            is_redrawn = picture and picture.media_type == "image/jpeg"
            yield RunOutput(kind, cell, jpeg=picture.data if picture and is_redrawn else b"")
