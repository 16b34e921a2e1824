"""Runs the student's code with one function exchanged for a candidate, for the search for slips.

It knows no right answer. It notes the requests of a check that fails, and answers them again for
each candidate, so that the judge need only look at those that give something new. Work is counted
in lines and calls, never in time, so the load on the machine changes nothing.
"""

import dis
import gc
import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FrameType, FunctionType
from typing import Any, Protocol

import numpy as np

from . import channel
from .frames import FAILURE
from .loading_modules import compile_at

Swap = Sequence[Any]
"""The file, the first line and the name of a function; then its text, as it is and as edited."""

REQUEST_WORK, LINE_WORK = 100, 4
BYTES_FOR_ONE = 200
"""Of a reply, for each unit of work."""
LIBRARY_CALLS = 4096
"""Calls count only by this many in a request: a few differ with what a library has cached."""
BATCH_WORK = 300_000
"""A batch ends early after this much, well within the limit on one call."""
LONG_REQUEST = 15_000
LARGEST_WATCHED = 10_000


class TooManyLines(BaseException):
    """Ends a loop. It is no `Exception`, which the student's code might catch."""


class Answering(Protocol):
    """What the runner needs of the `Child` whose process it is in."""

    def carry_out(self, request: bytes) -> bytes: ...

    def forget_objects(self) -> None: ...

    def own_files(self) -> Any: ...


class CandidateRunner:
    """From its creation on, every request of its process passes through `answer`."""

    def __init__(self, child: Answering) -> None:
        self._child = child
        self._answer = child.carry_out
        self._functions: dict[tuple[Any, ...], list[FunctionType]] = {}
        self._originals: list[tuple[FunctionType, CodeType]] = []
        self._requests: list[bytes] = []
        self._recorded: list[tuple[bytes, bool]] = []
        self._ran: set[tuple[str, int]] = set()
        self._watch: _Watch | None = None
        self._own_files: Any = ()
        self._most_lines = self._lines_left = self._work = self._calls = 0
        self._is_check = True

    def answer(self, request: bytes) -> bytes:
        self._is_check = True
        reply = self._traced(request)
        if self._is_check:
            self._requests.append(request)
        return reply

    def order(self, name: str, *arguments: Any) -> Any:
        """Carry out `begin`, `report`, `record`, `screen`, `watch` or `watched`."""
        sys.settrace(None)
        try:
            return getattr(self, name)(*arguments)
        finally:
            self._is_check = False

    def begin(self, swaps: Sequence[Swap], most_lines: int) -> bool:
        """Prepare for a check on this candidate. False if it does not compile."""
        self._most_lines = most_lines
        self._requests = []
        self._child.forget_objects()
        return self._exchange(swaps)

    def report(self) -> tuple[int, list[tuple[str, int]]]:
        """The work done, and the student's lines that ran, since the last report."""
        found = self._work, sorted(self._ran)
        self._work, self._ran = 0, set()
        return found

    def record(self) -> str:
        """Keep the requests since `begin`, and give the digest of their replies.

        The last ones are left out from the first that is long and runs no new line.
        """
        self._functions.clear()  # more of them may be loaded by now
        self._child.forget_objects()
        self._recorded, self._ran, kept = [], set(), None
        for request in self._requests:
            lines, work = len(self._ran), self._work
            self._recorded.append((request, self._traced(request)[:1] == FAILURE))
            if len(self._ran) > lines:
                kept = None
            elif kept is None and self._work - work > LONG_REQUEST:
                kept = len(self._recorded) - 1
        self._recorded = self._recorded[:kept]
        return self._replay(may_raise=True)

    def screen(
        self, candidates: Sequence[Sequence[Swap]], most_lines: int, may_raise: bool
    ) -> tuple[int, list[str]]:
        """The work done, and the digest of the replies of each candidate that there was room for.

        It is empty for a candidate that raises where the code did not, unless it `may_raise`.
        """
        self._most_lines, self._work, digests = most_lines, 0, []
        for swaps in candidates:
            digests.append(self._replay(may_raise) if self._exchange(swaps) else "")
            if self._work > BATCH_WORK:
                break
        return self.report()[0], digests

    def watch(self, file: str, first: int, last: int, read: list[str], stored: list[str]) -> None:
        """Note the values of these variables around the statement on these lines."""
        self._watch = _Watch(file, range(first, last + 1), read, stored)

    def watched(self) -> dict[str, object]:
        return self._watch.values if self._watch else {}

    def _replay(self, may_raise: bool) -> str:
        self._child.forget_objects()
        digest = hashlib.blake2b(digest_size=8)
        for request, raised in self._recorded:
            reply = self._traced(request)
            if reply[:1] == FAILURE:
                if self._lines_left < 0 or not (raised or may_raise):
                    return ""
                # Its text and place differ from one candidate to the next, and its type seldom.
                reply = channel.decode(reply[1:], str)[1][0].encode()
            digest.update(reply)
        return digest.hexdigest()

    def _exchange(self, swaps: Sequence[Swap]) -> bool:
        while self._originals:
            function, code = self._originals.pop()
            function.__code__ = code
        try:
            for file, line, name, old, new in swaps:
                code = _compiled(new, file, line, name)
                for function in self._loaded(file, line, name, old):
                    self._originals.append((function, function.__code__))
                    function.__code__ = code
        except (SyntaxError, ValueError, RecursionError):
            return False
        return True

    def _loaded(self, file: str, line: int, name: str, text: str) -> list[FunctionType]:
        if (key := (file, line, name, text)) not in self._functions:
            wanted = _identity(_compiled(text, file, line, name))
            functions = (each for each in gc.get_objects() if type(each) is FunctionType)
            self._functions[key] = [f for f in functions if _identity(f.__code__) == wanted]
        return self._functions[key]

    def _traced(self, request: bytes) -> bytes:
        self._own_files, self._lines_left = self._child.own_files(), self._most_lines
        self._calls = 0
        sys.settrace(self._on_call)
        try:
            reply = self._answer(request)
            self._work += len(reply) // BYTES_FOR_ONE
            return reply
        finally:
            sys.settrace(None)
            self._work += REQUEST_WORK + self._calls // LIBRARY_CALLS * LIBRARY_CALLS // 2
            self._calls = 0

    def _on_call(self, frame: FrameType, event: str, value: object) -> Callable[..., Any] | None:
        self._calls += 1
        if frame.f_code.co_filename in self._own_files:
            if _spins(frame.f_code):
                frame.f_trace_opcodes = True
            return self._on_line
        is_import = frame.f_code.co_name == "_find_and_load"
        return partial(self._on_import, self._calls - 1) if is_import else None

    def _on_import(self, calls: int, frame: FrameType, event: str, value: object) -> None:
        """An import is not counted: another back end may have made it beforehand."""
        self._calls = calls

    def _on_line(self, frame: FrameType, event: str, value: object) -> Callable[..., Any]:
        if self._watch:
            self._watch.see(frame, event, value)
        if event in ("line", "opcode"):
            self._ran.add((frame.f_code.co_filename, frame.f_lineno))
            self._work += LINE_WORK
            self._lines_left -= 1
            if self._lines_left < 0:
                raise TooManyLines
        return self._on_line


class _Watch:
    """Keeps the values of a statement's first run, or of the first one that raises."""

    def __init__(self, file: str, lines: range, read: list[str], stored: list[str]) -> None:
        self.file, self.lines, self.read, self.stored = file, lines, read, stored
        self.values: dict[str, object] = {}
        self.frame: FrameType | None = None
        self.before: dict[str, object] = {}
        self.runs = 0
        self.raised = False

    def see(self, frame: FrameType, event: str, value: object) -> None:
        here = frame.f_code.co_filename == self.file and frame.f_lineno in self.lines
        if frame is self.frame and (event != "line" or not here):
            self.frame, self.runs = None, self.runs + 1
            if event == "exception":
                self.values, self.raised = self.before, True
            elif self.runs == 1:
                after = {f"{name} =": v for name, v in _values(frame, self.stored).items()}
                if "return" in self.stored and event == "return":
                    after = _numeric({"return": value})
                self.values = self.before | after
        elif here and event == "line" and not (self.frame or self.raised or self.runs > 100):
            self.frame, self.before = frame, _values(frame, self.read)


def _values(frame: FrameType, names: list[str]) -> dict[str, object]:
    found = {}
    for name in names:
        first, *attributes = name.split(".")
        with suppress(Exception):
            value = frame.f_locals[first]
            for attribute in attributes:
                value = getattr(value, attribute)
            found[name] = value
    return _numeric(found)


def _numeric(values: dict[str, Any]) -> dict[str, object]:
    kinds = (np.ndarray, np.number, int, float)
    return {
        name: value if value is None else np.array(value)
        for name, value in values.items()
        if value is None or (isinstance(value, kinds) and np.size(value) <= LARGEST_WATCHED)
    }


@lru_cache(maxsize=256)
def _spins(code: CodeType) -> bool:
    """Whether an instruction jumps to itself, as in `while True: pass`, and so starts no line."""
    jumps_back = dis.opmap["JUMP_BACKWARD"] in code.co_code[::2]
    steps = dis.get_instructions(code) if jumps_back else ()
    return any(step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in steps)


def _identity(code: CodeType) -> tuple[object, ...]:
    """Two lambdas may share a line."""
    details = (code.co_names, code.co_consts) if code.co_name == "<lambda>" else ()
    return code.co_firstlineno, code.co_filename, code.co_name, details


def _compiled(text: str, file: str, line: int, name: str) -> CodeType:
    """The code of the function `name`. The text is that function, or a class around it."""
    code = compile_at(text, file, line)
    while True:
        inner = [each for each in code.co_consts if isinstance(each, CodeType)]
        if not inner:
            raise ValueError(name)
        code = inner[-1]
        if code.co_name == name:
            return code
