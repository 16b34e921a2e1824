"""Runs the programs that open archives for us, under caps on CPU time, memory and output."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderFault, fault_if_killed
from grader.intake import limits
from grader.intake.limits import Budget, Refused
from grader.intake.names import CONDA_MARK, JUNK_FOLDERS
from grader.results import msg
from grader.support.children import Watch

WALL_SECONDS = 20 * limits.MAX_CPU_SECONDS


class Finished(NamedTuple):
    returncode: int
    stdout: bytes
    stderr: str


def bsdtar() -> str | None:
    """The program that reads rar files. It is the `tar` that comes with macOS and Windows."""
    windows = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "tar.exe")
    own = {"darwin": "/usr/bin/tar", "win32": str(windows)}.get(sys.platform, "bsdtar")
    return shutil.which("bsdtar") or shutil.which(own)


def has_py7zr() -> bool:
    """The student kit does without it: on a new Python it needs a C compiler."""
    return find_spec("py7zr") is not None


def readers() -> str:
    """Changes when this machine can open more, so that what it refused is graded again."""
    return " ".join(["bsdtar"] * bool(bsdtar()) + ["py7zr"] * has_py7zr())


def rar_as_tar(data: bytes, budget: Budget) -> bytes:
    program = bsdtar()
    if program is None:
        raise Refused(msg("intake.cause.no-bsdtar"))
    junk = [f"--exclude={folder}" for folder in sorted(JUNK_FOLDERS - {CONDA_MARK})]
    # -P keeps a path that leads outside as it is, for us to refuse. Nothing is extracted.
    done = run_capped([program, "-cPf", "-", "--format=pax", *junk, "@-"], data, budget)
    if "ncrypt" in done.stderr:
        raise Refused(msg("intake.cause.encrypted"))
    if done.returncode and "support" in done.stderr:
        raise Refused(msg("intake.cause.unknown-method"))
    if done.returncode:
        raise Refused(msg("intake.cause.damaged"))
    return done.stdout


def run_capped(command: list[str], data: bytes, budget: Budget) -> Finished:
    """Raises `Refused` past a cap."""
    utf8 = {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
    try:
        with (
            # Only the output is a pipe: a second one could block, and this one ends the program
            # if we are killed.
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as errors,
            # py7zr resolves names against the working folder, even when it writes nothing.
            tempfile.TemporaryDirectory() as empty,
        ):
            given.write(data)
            given.seek(0)
            with subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=empty,
                env=os.environ | utf8,
            ) as child:
                output = _output_of(child, budget)
            errors.seek(0)
            said = errors.read(limits.MB).decode(errors="replace")
    except OSError as error:
        raise GraderFault(f"cannot run {command[0]} to open an archive: {error}") from error
    fault_if_killed("The program that opens archives", child.returncode)
    return Finished(child.returncode, output, said)


def _output_of(child: subprocess.Popen[bytes], budget: Budget) -> bytes:
    assert child.stdout
    output = io.BytesIO()
    watch = Watch(child.pid, budget.seconds, limits.MAX_MEMORY, WALL_SECONDS)
    try:
        with watch:
            while output.write(child.stdout.read(limits.MB)):
                if output.tell() > 2 * limits.MAX_SIZE:
                    raise limits.too_large()
            child.wait()
    finally:
        budget.seconds -= watch.seconds
        child.kill()
    if watch.passed == "wall":
        raise GraderFault("this machine is too busy to open an archive")
    if watch.passed:
        raise limits.too_slow() if watch.passed == "time" else limits.too_large()
    return output.getvalue()
