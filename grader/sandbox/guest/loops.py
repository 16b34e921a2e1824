"""Ends a `while` loop of the student's long before the limit on the whole call. Not on Windows.

That limit must leave room for imports and libraries, and passing it costs the process. This one
counts only the CPU time of one run of one function, so it can be short. It saves time and guards
nothing: code that defeats it meets the supervisor.
"""

import linecache
import re
import signal
import sys
from collections.abc import Callable, Container
from functools import cache
from types import CodeType, FrameType

TICK = 0.01
SHARE_ONCE_KNOWN = 1 / 40
"""Of the limit, for a function that has already passed it."""
_WHILE = re.compile(r"\s*while\b")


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

    def _look(self, _: int, frame: FrameType | None) -> None:
        if sys.gettrace():
            return  # whoever traces counts lines, which do not depend on the machine
        own, looping, is_loading = self._own_files(), [], False
        while frame and frame.f_code.co_name != "carry_out":  # where the request began
            code = frame.f_code
            is_loading = is_loading or code.co_name in ("<module>", "_find_and_load")
            if code.co_filename in own and _first_while(code) <= (frame.f_lineno or sys.maxsize):
                looping.append(frame)
            frame = frame.f_back
        step = 0 if is_loading else TICK
        self._running = {each: self._running.get(each, 0) + step for each in looping}
        for each, seconds in self._running.items():
            if each.f_code in self._known and seconds > max(self._limit * SHARE_ONCE_KNOWN, TICK):
                raise EndlessLoop("loop-again")
        if not self.is_patient and max(self._running.values(), default=0) > self._limit:
            # The innermost function that has lasted: those around it only wait for it.
            lasting = (f for f, seconds in self._running.items() if seconds > self._limit / 2)
            self._known.add(next(lasting).f_code)
            raise EndlessLoop("loop")


@cache
def _first_while(code: CodeType) -> float:
    """The line of the function's first `while`, or infinity."""
    lines = {line for _, _, line in code.co_lines() if line}
    loops = (n for n in lines if _WHILE.match(linecache.getline(code.co_filename, n)))
    return min(loops, default=float("inf"))
