"""Runs the programs that open archives for us, under caps on CPU time, memory and output."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.errors import GraderFault, fault_if_killed
from grader.intake import limits
from grader.intake.limits import Budget, Refused
from grader.intake.names import CONDA_MARK, JUNK_FOLDERS
from grader.results import msg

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


def readers() -> str:
    """Changes when this machine can open more, so that what it refused is graded again."""
    return "bsdtar" if bsdtar() else ""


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
    """Raises `Refused` past a cap. Unnamed temporary files stand in for pipes, which can block."""
    utf8 = {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
    try:
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as errors,
            # py7zr resolves names against the working folder, even when it writes nothing.
            tempfile.TemporaryDirectory() as empty,
        ):
            given.write(data)
            given.seek(0)
            child = subprocess.Popen(
                command, stdin=given, stdout=out, stderr=errors, cwd=empty, env=os.environ | utf8
            )
            deadline, used = time.monotonic() + WALL_SECONDS, 0.0
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.02)
                    written = sum(os.fstat(file.fileno()).st_size for file in (out, errors))
                    if written > 2 * limits.MAX_SIZE:
                        raise limits.too_large()
                    if child.returncode is not None:
                        break
                    memory, seconds = _usage(child.pid)
                    used = max(used, seconds)
                    if memory > limits.MAX_MEMORY:
                        raise limits.too_large()
                    if used > budget.seconds:
                        raise limits.too_slow()
                    if time.monotonic() > deadline:
                        raise GraderFault("this machine is too busy to open an archive")
            finally:
                budget.seconds -= used
                child.kill()
                child.wait()
            fault_if_killed("The program that opens archives", child.returncode)
            out.seek(0)
            errors.seek(0)
            return Finished(child.returncode, out.read(), errors.read().decode(errors="replace"))
    except OSError as error:
        raise GraderFault(f"cannot run {command[0]} to open an archive: {error}") from error


def _usage(pid: int) -> tuple[int, float]:
    """Memory and CPU time. On Windows, a virtual environment's python starts the real one."""
    import psutil

    try:
        process = psutil.Process(pid)
        family = [process, *(process.children() if os.name == "nt" else ())]
        return sum(p.memory_info().rss for p in family), sum(sum(p.cpu_times()[:2]) for p in family)
    except psutil.Error:  # it has just ended
        return 0, 0.0
