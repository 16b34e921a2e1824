"""The process that holds a student's code, and does to it what the judge asks.

Student code can change anything here, so the host takes what this says for the student's word.
"""

import io
import linecache
import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from . import channel
from .course_names import SameNames
from .frames import FAILURE, MB, VALUE
from .loading import Namespace
from .loops import EndlessLoop, LoopWatch
from .members import methods_of
from .own_signals import exit_on_own_signals
from .seeding import reseed

MAX_TEXT = 2000
MAX_CALLERS = 5


class Printed(io.RawIOBase):
    """Standard output and error: counted, and thrown away."""

    def __init__(self, limit: int, overflow: Callable[[], None]) -> None:
        self.limit = limit
        self.overflow = overflow
        self.size = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Wrapping `sys.stdout.buffer` anew, a common cure for Windows consoles, would close it."""

    def write(self, data: Any) -> int:
        self.size += len(data)
        if self.size > self.limit:
            self.overflow()
        return len(data)


class Child:
    def __init__(self, setup: dict[str, Any], send: Callable[[bytes], None]) -> None:
        self.setup = setup
        self.send = send
        self.pid = os.getpid()
        self.payload: dict[str, Any] = {}
        self.namespace: Any = None
        self.candidates: Any = None
        self.loops = LoopWatch(setup["loop_cpu"], self.own_files)
        self.reserve: object = np.empty(4 * MB, np.uint8)  # room to report a lack of memory
        self.objects: dict[int, object] = {}
        self.handles: dict[int, int] = {}
        self.printed = Printed(setup["output_mb"] * MB, self.overflow)
        sys.stdout = sys.stderr = io.TextIOWrapper(
            io.BufferedWriter(self.printed), "utf-8", "replace"
        )
        sys.argv = [""]
        exit_on_own_signals()

    def answer(self, request: bytes) -> bytes:
        return self.candidates.answer(request) if self.candidates else self.carry_out(request)

    def carry_out(self, request: bytes) -> bytes:
        """Carry out a request's steps in order. The reply is the last one's value."""
        self.printed.size = 0
        try:
            value, reader = None, channel.Decoder(request, self.resolve)
            for step, target, nodes in reader.document:
                subject = [] if target is None else [self.resolve(target)]
                reader.items = 0
                value = getattr(self, f"do_{step}")(*subject, *reader.values(nodes, 0))
            reply = VALUE + channel.encode(value, self.refer)
        except BaseException as error:
            reply = FAILURE + channel.encode(self.explain(error), str)
        if os.getpid() != self.pid:  # a copy that the student forked must not answer too
            os._exit(0)
        return reply

    def explain(self, error: BaseException) -> list[Any]:
        if isinstance(error, MemoryError):
            self.reserve = None
        place = self.place(traceback.walk_tb(error.__traceback__))
        try:
            text = str(error)[:MAX_TEXT]
        except BaseException:
            text = ""
        if isinstance(error, channel.TooLarge):
            return ["stopped", "too-large", None]
        if isinstance(error, MemoryError):
            return ["stopped", "memory", place]
        if isinstance(error, EndlessLoop):
            return ["stopped", text, place]
        if isinstance(error, SystemExit):
            sys.stdin = Path(os.devnull).open()  # noqa: SIM115 - `exit()` has closed it
            return ["stopped", "exit", place]
        if isinstance(error, EOFError) and text == "EOF when reading a line":
            return ["stopped", "input", place]
        if isinstance(error, SyntaxError) and error.filename in self.own_files():
            text = str(error.msg)
            place = [error.filename, error.lineno or 0, "", (error.text or "").strip()]
        kind, *bases = (each.__name__ for each in type(error).__mro__)
        return ["raised", [kind, text, *bases], place]

    @property
    def names(self) -> SameNames:
        names: SameNames = getattr(self.namespace, "names", None) or SameNames()
        return names

    def own_files(self) -> Any:
        return getattr(self.namespace, "own_files", ())

    def place(self, stack: Iterable[tuple[FrameType, int]]) -> list[Any] | None:
        """The innermost line of the student's own files, then their lines that led to it.

        The stack starts outermost. A recursion's lines are given once.
        """
        own = self.own_files()
        frames = ((f.f_code.co_filename, line or 0, f.f_code.co_name) for f, line in stack)
        places = dict.fromkeys(reversed([frame for frame in frames if frame[0] in own]))
        lines = [
            [file, line, function, linecache.getline(file, line).strip()]
            for file, line, function in islice(places, 1 + MAX_CALLERS)
        ]
        return [*lines[0], *lines[1:]] if lines else None

    def last_words(self, reason: str, frame: FrameType | None) -> bytes:
        place = self.place(reversed(list(traceback.walk_stack(frame))))
        return FAILURE + channel.encode(["halted", reason, place], str)

    def halt(self, reason: str, frame: FrameType | None) -> NoReturn:
        """Say where the code is, and end: it could catch an exception and go on."""
        try:
            if os.getpid() == self.pid:
                self.send(self.last_words(reason, frame))
        finally:
            os._exit(1)

    def overflow(self) -> None:
        self.halt("output", sys._getframe())

    def handle(self, value: object) -> int:
        handle = self.handles.setdefault(id(value), len(self.handles))
        self.objects[handle] = value
        return handle

    def forget_objects(self) -> None:
        """Number the objects anew, so that requests that name them can be answered again."""
        self.objects.clear()
        self.handles.clear()

    def refer(self, value: object) -> object:
        # Knowing the methods, the host can call one without first asking what it is.
        return [
            self.handle(value),
            type(value).__name__,
            callable(value),
            " ".join(self.names.ours(value, name) for name in methods_of(value)),
        ]

    def resolve(self, reference: Any) -> object:
        root, *attributes = reference
        value = self.objects[root] if isinstance(root, int) else self.namespace.get(root)
        for name in attributes:
            value = getattr(value, self.names.member(value, name))
        return value

    def do_files(self, files: dict[str, bytes]) -> None:
        with suppress(FileExistsError):
            os.mkdir(self.setup["folder"])  # noqa: PTH102 - pathlib is slow in a new process
        os.chdir(self.setup["folder"])
        for name, source in self.setup["data"].items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if self.setup["isolation"] != "none":
                Path(name).symlink_to(source)
            else:  # nothing would keep student code from writing through a link
                shutil.copyfile(source, name)
        for name, content in files.items():
            # A name that this system cannot hold, or that a data file has, must not stop the rest.
            with suppress(OSError, ValueError):
                if not Path(name).anchor and ".." not in Path(name).parts:
                    Path(name).parent.mkdir(parents=True, exist_ok=True)
                    with Path(name).open("xb") as file:
                        file.write(content)

    def do_load(self, payload: dict[str, Any]) -> None:
        self.payload = payload
        # In two steps, so that a failure while loading can be placed in the student's files.
        self.namespace = Namespace.__new__(Namespace)
        self.namespace.__init__(payload)

    def do_reload(self) -> None:
        os.chdir(self.setup["folder"])
        self.forget_objects()
        self.loops.forget()
        self.do_load(self.payload)

    def do_seed(self, seed: int) -> None:
        reseed(seed)

    def do_patience(self, is_patient: bool) -> None:
        self.loops.is_patient = is_patient

    def do_candidates(self, order: str, *arguments: object) -> object:
        from .candidates import CandidateRunner  # only the search for slips needs it

        self.candidates = self.candidates or CandidateRunner(self)
        return self.candidates.order(order, *arguments)

    def do_get(self, value: object) -> object:
        return value

    def do_call(self, function: Any, *args: object) -> object:
        return function(*args)

    def do_call_with(self, function: Any, kwargs: Any, *args: object) -> object:
        return self.names.calling(function)(*args, **kwargs)

    def do_apply(self, module: str, name: str, args: Any) -> object:
        return getattr(__import__(module), name)(*args)

    def do_setattr(self, target: object, name: str, value: object) -> None:
        setattr(target, self.names.member(target, name), value)

    def do_getitem(self, target: Any, key: Any) -> object:
        return target[key]

    def do_getslice(self, target: Any, *bounds: Any) -> object:
        return target[slice(*bounds)]

    def do_len(self, target: Any) -> int:
        return len(target)

    def do_iter(self, target: Any) -> list[object]:
        return list(islice(target, channel.MAX_ITEMS + 1))

    def do_read(self, targets: Any, names: Any, default: Any) -> list[tuple[object, ...]]:
        member = self.names.member
        return [tuple(getattr(each, member(each, n), *default) for n in names) for each in targets]


def silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)
