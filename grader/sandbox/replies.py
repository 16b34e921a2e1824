"""Turns what comes back from the sandbox into a value, or into the student's failure.

The kind of a frame is the supervisor's word. Its body is the student's, and may be anything.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from grader.results import CallSite, Message, Raised, msg
from grader.sandbox.errors import Stopped, StudentError
from grader.sandbox.guest.channel import ChannelError, TooLarge, decode
from grader.sandbox.guest.frames import VALUE, Frame, FrameKind
from grader.sandbox.guest.loops import SHARE_ONCE_KNOWN
from grader.settings.sandbox import SandboxSettings

MAX_TEXT = 2000
MAX_CALLERS = 5
MAX_LINE = 300
CRASHES = {
    4: "SIGILL",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    9: "SIGKILL",
    11: "SIGSEGV",
    15: "SIGTERM",
}
WINDOWS_CRASHES = 0xC0000000


class CallOutcome(Struct):
    value: Any = None
    failure: StudentError | Stopped | None = None
    lost: bool = False
    """The process is gone, or can no longer be relied on."""
    overran: bool = False


def interpret(
    frame: Frame,
    resolve: Callable[[Any], object],
    cpu: float,
    limits: SandboxSettings,
    full: float = 0,
) -> CallOutcome:
    """What became of a call that had `cpu` seconds. `full` is its limit, if that was cut."""
    if frame.kind == FrameKind.ENDED:
        code = int(frame.body)
        crash = CRASHES.get(-code if code < 0 else code - 128)
        if code >= WINDOWS_CRASHES:
            crash = hex(code)
        message = msg("sandbox.crash", signal=crash) if crash else msg("sandbox.exit", place="")
        return CallOutcome(failure=Stopped(message), lost=True)
    try:
        said = decode(frame.body[1:], resolve)
        if frame.kind == FrameKind.REPLY and frame.body.startswith(VALUE):
            return CallOutcome(said)
        if type(said) is not list or not said or type(said[0]) is not str:
            said = None  # comparing an array with a word, below, would raise
    except TooLarge:
        said = ["stopped", "too-large", None]
    except ChannelError:
        said = None
    if frame.kind == FrameKind.REPLY:
        match said:
            case ["raised", [str(kind), str(text), *bases], place]:
                names = tuple(base for base in bases if isinstance(base, str))
                return CallOutcome(failure=StudentError(_raised(kind, text, place), names))
            case ["stopped", str("loop" | "loop-again") as reason, place] if limits.loop_cpu:
                share = 1 if reason == "loop" else SHARE_ONCE_KNOWN
                return CallOutcome(None, _overrun(share * limits.loop_cpu, limits.loop_cpu, place))
            case ["stopped" | "halted" as how, str(reason), place]:
                stopped = _stopped(_reason(reason, limits), place)
                # After a failed allocation, what the process still holds would fail later checks.
                lost = how == "halted" or reason == "memory"
                return CallOutcome(None, stopped, lost, overran=lost)
    message = {
        FrameKind.WAITED: msg("sandbox.waited"),
        FrameKind.MEMORY: _reason("memory", limits),
        FrameKind.TOO_LARGE: _reason("too-large", limits),
    }.get(frame.kind, msg("sandbox.garbled"))
    match said:
        case ["halted", _, place]:
            pass
        case _:
            place = None
    overran = frame.kind in (FrameKind.CPU, FrameKind.WAITED, FrameKind.MEMORY)
    is_cpu = frame.kind == FrameKind.CPU
    stopped = _overrun(cpu, full, place) if is_cpu else _stopped(message, place)
    return CallOutcome(None, stopped, lost=True, overran=overran)


def _overrun(cpu: float, full: float, place: Any) -> Stopped:
    """The code was stopped after `cpu` seconds, where it would first have had `full`."""
    stopped = _stopped(msg("sandbox.cpu", seconds=round(float(cpu), 2)), place)
    if cpu >= full:
        return stopped
    message = stopped.message
    rest = msg("sandbox.cut-short", limit=float(full), place=message.args["place"])
    return Stopped(Message(message.id, {**message.args, "place": rest}))


def _reason(reason: str, limits: SandboxSettings) -> Message:
    return {
        "exit": msg("sandbox.exit"),
        "input": msg("sandbox.input"),
        "memory": msg("sandbox.memory", megabytes=limits.memory_mb),
        "output": msg("sandbox.output", megabytes=limits.output_mb),
        "too-large": msg("sandbox.too-large", megabytes=limits.reply_mb),
    }.get(reason, msg("sandbox.garbled"))


def _raised(kind: str, text: str, place: Any) -> Raised:
    kind, text = kind[:MAX_LINE], text[:MAX_TEXT]
    if not (at := _line_at(place)):
        return Raised(kind, text)
    callers = tuple(filter(None, map(_line_at, place[4 : 4 + MAX_CALLERS])))
    return Raised(kind, text, at.file, at.line, at.function, at.source, callers)


def _line_at(place: Any) -> CallSite | None:
    match place:
        case [str(file), int(line), str(function), str(source), *_] if 0 <= line < 2**31:
            return CallSite(file[:MAX_LINE], int(line), function[:MAX_LINE], source[:MAX_LINE])
    return None


def _stopped(message: Message, place: Any) -> Stopped:
    """The id stays that of the reason, whether or not the place is known."""
    at = _raised("", "", place)
    where = msg("sandbox.place", file=at.file, line=at.line, source=at.source) if at.file else ""
    if message.id in ("sandbox.too-large", "sandbox.garbled"):
        return Stopped(message)
    return Stopped(Message(message.id, {**message.args, "place": where}))
