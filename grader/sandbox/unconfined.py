"""The back end `none`: a child process with this user's own rights, on any system."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from grader.errors import GraderFault
from grader.sandbox.environment import PYTHON_ARGUMENTS, VARIABLES, Environment
from grader.sandbox.guest.frames import MB, WAITING, Frame, FrameKind, read_frame
from grader.sandbox.links import Link, ProcessStream, SupervisedLink, last_line

CAN_FORK = sys.platform == "linux"


def connect(environment: Environment, preload: bool) -> Link:
    if not CAN_FORK:
        return PlainLink(environment)
    scratch = tempfile.mkdtemp(prefix="grader-")  # the supervisor removes it
    greeting = environment.greeting(
        "supervisor",
        isolation="none",
        folder=f"{scratch}/work",
        scratch=[scratch],
        preload=[name for name in environment.settings.preload if preload or name == "numpy"],
    )
    stream = ProcessStream([sys.executable, *PYTHON_ARGUMENTS], _variables(environment))
    return SupervisedLink(stream, greeting)


def _variables(environment: Environment) -> dict[str, str]:
    """Without ours, among which are tokens and passwords."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GRADER_")}
    return {**inherited, **VARIABLES, **environment.settings.env}


class PlainLink:
    """Starts a new interpreter for each process that is asked for. That one keeps its own time."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._start()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._folder = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        folder = str(Path(self._folder.name, "work"))
        pipe = subprocess.PIPE
        process = self._process = subprocess.Popen(
            [sys.executable, *PYTHON_ARGUMENTS],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=_variables(self._environment),
        )
        try:
            _exchange(process, self._environment.greeting("plain", isolation="none", folder=folder))
        except (OSError, EOFError, ValueError) as error:
            process.kill()
            cause = last_line(process.communicate()[1].decode(errors="replace"))
            self.close()
            raise GraderFault(f"Python did not start: {cause}") from error
        self._used = False
        return process

    def ask(self, call: Frame) -> Frame:
        process = self._process or self._start()
        self._used = True
        late = threading.Event()

        def end() -> None:
            late.set()
            process.kill()

        # For a loop inside compiled code, during which the child's own watch cannot run.
        timer = threading.Timer(min(call.wall, 2 * WAITING * call.cpu) + 1, end)
        timer.start()
        try:
            answer = _exchange(process, call.pack())
        except ValueError:
            return Frame(FrameKind.GARBLED)
        except (OSError, EOFError):
            code = process.wait()
            if late.is_set():
                return Frame(FrameKind.CPU, cpu=call.cpu)
            return Frame(FrameKind.ENDED, b"%d" % code)
        finally:
            timer.cancel()
        if len(answer.body) > self._environment.settings.reply_mb * MB:
            return Frame(FrameKind.TOO_LARGE)
        return answer._replace(cpu=call.cpu) if answer.kind == FrameKind.WAITED else answer

    def drop(self) -> None:
        if self._used:
            self.close()

    def alive(self) -> bool:
        self.drop()  # a new student gets a new process, even if the last session was not closed
        return True

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
            self._folder.cleanup()


def _exchange(process: "subprocess.Popen[bytes]", data: bytes) -> Frame:
    assert process.stdin and process.stdout
    process.stdin.write(data)
    process.stdin.flush()
    return read_frame(process.stdout.read)
