"""Loads a program in the sandbox once, before the checks, and says what needs a look."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec

from grader.loading.program import Program, doubt, is_misspelt
from grader.results import Findings, Message, Outcome, Review, msg
from grader.sandbox import Session, Stopped, StudentError

Short = Annotated[str, msgspec.Meta(max_length=1000)]
Several = Annotated[list[Short], msgspec.Meta(max_length=100)]
Options = Annotated[dict[Short, Short | bool | int | float | None], msgspec.Meta(max_length=100)]
LACKS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "MissingFixture")
"""Errors that may come only from what the sandbox does not have."""
_OTHER_VERSION = re.compile(
    r"SyntaxError: (?:f-string|multiple exception types)"
    r"|AttributeError: .*(?:was removed (?:in|from)|was a deprecated alias)",
    re.DOTALL,
)


class Recognised(msgspec.Struct):
    """What an assignment's adapter answers. It comes from the student's process."""

    names: dict[Short, tuple[Short, Short]] = {}
    """The assignment's name → the file and name of the class that stands for it."""
    members: dict[Short, dict[Short, Short]] = {}
    conventions: dict[Short, Any] = {}
    """Given back to the adapter's `adapt`."""
    changes: Several = []
    """Each difference that staff should confirm, in code rather than words."""
    lacking: Several = []
    may_have_options: bool = False
    """Whether to ask the adapter's `options_off`, once the changes are in place."""


def settle(program: Program, session: Session) -> Findings:
    """Add what only running the code can tell to `program.payload`, and report it."""
    if not program.modules:
        return Findings()
    code, payload = program.code, program.payload
    findings = _recognise(program, session) if code.adapter else Findings()
    if program.graded_files:
        findings = Findings((msg("loading.graded", files=[*program.graded_files[:20]]),)) + findings
    if missing := [name for name in code.names if name not in payload["names"]]:
        # If nothing in the hand-in could be it, it was not written, and there is nothing to ask.
        is_plain = payload["names"] and not program.unexplained and not program.findings.reviews
        message = msg("loading.not-found", names=missing)
        findings += (
            Findings((message,)) if is_plain and not _is_damaged(program) else doubt(message)
        )
    elif program.strays and not findings.reviews:
        findings += doubt(msg("loading.work-elsewhere", names=list(program.strays)))
    for name, (_, theirs) in payload["names"].items():
        # A variable may take minutes to compute, so it waits for the check that asks for it.
        if theirs in payload["graded"] and name not in program.untouched:
            try:
                session.student[name]
                if code.adapter:
                    session.student[f"{code.adapter}.try_out"](name)
            except (StudentError, Stopped) as error:
                findings += doubt(msg("loading.unloadable", name=name, cause=cause_of(error)))
                break
    return findings


def _is_damaged(program: Program) -> bool:
    return any(module.damage for module in program.modules.values())


def _recognise(program: Program, session: Session) -> Findings:
    code, payload = program.code, program.payload
    wanting = [n for n in code.names if n in program.untouched or n not in payload["names"]]
    try:
        answer = session.student[f"{code.adapter}.recognise"](wanting, program.candidates)
        found = msgspec.json.decode(msgspec.json.encode(answer), type=Recognised)
    except (StudentError, Stopped, msgspec.MsgspecError, TypeError):
        return Findings()  # the checks will meet the same failure, and show it in its place
    if _is_misspelling(program, found):
        return Findings()  # the checks meet it as the student did, and the search mends it
    findings = Findings()
    if found.lacking:
        findings += doubt(msg("loading.not-found", names=found.lacking))
    if found.changes or found.members or found.conventions:
        _adapt(program, wanting, found)
        session.fresh()
    if found.changes:
        findings += doubt(msg("loading.other-interface", changes=found.changes))
    return findings + _switch_off_options(program, session) if found.may_have_options else findings


def _is_misspelling(program: Program, found: Recognised) -> bool:
    """Whether all that departs is a name that is nearly the one that their own code calls."""
    text = "\n".join(program.sources.get(path, "") for path in program.modules)
    renamed = [(ours, place[1]) for ours, place in found.names.items()]
    renamed += [pair for members in found.members.values() for pair in members.items()]
    return len(found.changes) == len(renamed) > 0 and all(
        is_misspelt(theirs, ours, text) for ours, theirs in renamed
    )


def _switch_off_options(program: Program, session: Session) -> Findings:
    """Have the checks run without the additions that an argument can switch off."""
    try:
        answer = session.student[f"{program.code.adapter}.options_off"]()
        values = msgspec.convert(answer, Options)
    except (StudentError, Stopped, msgspec.ValidationError):
        return Findings()
    if not values:
        return Findings()
    program.payload["conventions"] = program.payload["conventions"] | {"options": values}
    session.fresh()
    shown = [f"{name}={value!r}" for name, value in values.items()]
    return Findings((msg("loading.options-off", options=shown),))


def _adapt(program: Program, wanting: list[str], found: Recognised) -> None:
    """Put the adapter's reading in the payload."""
    payload = program.payload
    for name, (path, theirs) in found.names.items():
        if name in wanting and (path, theirs) in program.candidates:
            blank = payload["names"].get(name, [None])[0]
            payload["names"][name] = [path, theirs]
            kept = {*program.graded_files} - {blank} | {p for p, _ in payload["names"].values()}
            program.graded_files, program.untouched = (
                tuple(sorted(kept)),
                program.untouched - {name},
            )
            payload["graded"][theirs] = path
    for name, members in found.members.items():
        if name in payload["names"]:
            payload["members"][name] = members | payload["members"].get(name, {})
    payload["conventions"] = found.conventions


def doubts(program: Program, outcomes: Iterable[Outcome]) -> Findings:
    """After the checks: points that were lost for want of something that the student had."""
    for outcome in outcomes:
        if not (raised := outcome.raised):
            continue
        lacks = raised.type in LACKS
        cause = cause_of(StudentError(raised))
        if lacks or any(f"supplied {name}" in raised.text for name in program.code.supplied):
            return Findings(reviews=(Review(msg("loading.needs-more", cause=cause)),))
        if _OTHER_VERSION.match(f"{raised.type}: {raised.text}"):
            return Findings(reviews=(Review(msg("loading.other-version", cause=cause)),))
    return Findings()


def cause_of(error: StudentError | Stopped) -> Message:
    if isinstance(error, Stopped):
        return error.message
    raised = error.raised
    text = f"{raised.type}: {raised.text}"[:300]
    if not raised.file:
        return msg("loading.raised", error=text)
    return msg("loading.raised-at", error=text, file=raised.file, line=raised.line)
