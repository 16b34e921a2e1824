"""Ends an endless loop of the student's long before the limit on the whole call. Not on Windows.

That limit must leave room for imports and libraries, and passing it costs the process. This one
counts only the CPU time of one run of one function, so it can be short. It saves time and guards
nothing: code that defeats it meets the supervisor.
"""

import linecache
import re
import signal
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType

TICK = 0.01
SHARE_ONCE_KNOWN = 1 / 40
"""Of the limit, for a function that has already passed it."""
MANY_TURNS = 1_000_000
_UNBOUNDED = re.compile(r"^\s*while\b|\bfor .* in (?:itertools\.)?(?:count|cycle)\(")
_RANGE = re.compile(r"\bfor .* in (?:\w+\()?t?range\(((?:[^()]|\bint\([^()]*\))+)\)")
"""Its bounds call nothing of the student's, so they can be computed again."""


class EndlessLoop(BaseException):
    """It is no `Exception`, which the student's code might catch. Its argument is the reason."""


class LoopWatch:
    def __init__(self, limit: float, own_files: Callable[[], Container[str]]) -> None:
        self.is_patient = False
        """The call is known to be slow, so only a function that has looped before is stopped."""
        self._limit, self._own_files = limit, own_files
        self._running: dict[FrameType, float] = {}
        self._known: set[CodeType] = set()

    def start(self) -> None:
        signal.signal(signal.SIGVTALRM, self._look)
        signal.setitimer(signal.ITIMER_VIRTUAL, TICK, TICK)

    def forget(self) -> None:
        """Give the functions that have looped their full limit back."""
        self._known.clear()

    def _look(self, _: int, frame: FrameType | None) -> None:
        if sys.gettrace():
            return  # whoever traces counts lines, which do not depend on the machine
        own, running, is_loading = self._own_files(), {}, False
        while frame and frame.f_code.co_name != "carry_out":  # where the request began
            if frame.f_code.co_filename in own:
                running[frame] = self._running.get(frame, 0) + (0 if is_loading else TICK)
            # The frames around it only wait for what it loads.
            is_loading = is_loading or frame.f_code.co_name in ("<module>", "_find_and_load")
            frame = frame.f_back
        self._running = running
        for each, seconds in running.items():
            is_over = seconds > max(self._limit * SHARE_ONCE_KNOWN, TICK)
            if is_over and each.f_code in self._known and _may_never_end(each):
                raise EndlessLoop("loop-again")
        lasting = {f: s for f, s in running.items() if s > self._limit / 2 and _may_never_end(f)}
        if not self.is_patient and max(lasting.values(), default=0) > self._limit:
            # The innermost function that has lasted: those around it only wait for it.
            self._known.add(next(iter(lasting)).f_code)
            raise EndlessLoop("loop")


def _may_never_end(frame: FrameType) -> bool:
    """Whether the function has come to a `while` loop, or to a `for` loop over a huge range."""
    reached = frame.f_lineno or sys.maxsize
    loops = (bounds for line, bounds in _loops_in(frame.f_code) if line <= reached)
    return any(bounds is None or _turns(bounds, frame) >= MANY_TURNS for bounds in loops)


def _turns(bounds: CodeType, frame: FrameType) -> float:
    try:
        counted = range(*eval(bounds, frame.f_globals, dict(frame.f_locals)))
    except Exception:
        return 0
    return (counted.stop - counted.start) // counted.step


@cache
def _loops_in(code: CodeType) -> list[tuple[int, CodeType | None]]:
    """The line of each loop that may not end, with what computes its bounds if it has some."""
    found: list[tuple[int, CodeType | None]] = []
    for line in {line for _, _, line in code.co_lines() if line}:
        text = linecache.getline(code.co_filename, line)
        if _UNBOUNDED.search(text):
            found.append((line, None))
        elif counted := _RANGE.search(text):
            with suppress(SyntaxError):
                found.append((line, compile(f"({counted[1]},)", "<range>", "eval")))
    return found
