"""Starts a worker's process. On Linux it is a fork of one that has done the imports for all."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

HOME = Path(__file__).resolve().parents[2]
_LAUNCHING = threading.Lock()


def worker_modules(backend: str) -> list[str]:
    engine = ["grader.sandbox.docker_engine"] if backend == "docker" else []
    return ["grader.pipeline.preloaded", *engine]


def get_ready(modules: Sequence[str]) -> None:
    """Have the imports begin, while this process goes on with its own."""
    with _shielded():
        _context(modules)


def launch(modules: Sequence[str], target: Callable[..., None], *arguments: object) -> BaseProcess:
    """`modules` only save time: those of the first call are imported ahead, where that can be."""
    with _shielded() as variables:
        context = _context(modules)
        process: BaseProcess = context.Process(target=_begin, args=(variables, target, *arguments))
        process.start()
    return process


def _context(modules: Sequence[str]) -> Any:
    if sys.platform == "linux":
        from multiprocessing import forkserver

        with suppress(OSError):  # its socket needs a temporary folder with a short path
            forkserver.set_forkserver_preload(list(modules))
            forkserver.ensure_running()
            return multiprocessing.get_context("forkserver")
    return multiprocessing.get_context("spawn")


@contextmanager
def _shielded() -> Iterator[dict[str, str]]:
    """Keeps the working folder and Ctrl-C from a new Python. Gives the environment as it was."""
    with _LAUNCHING:
        variables = dict(os.environ)
        # multiprocessing runs `python -c`, which would take a student's signal.py for Python's.
        changes = {"PYTHONSAFEPATH": "1"}
        if Path(sys.path[0]).resolve() == HOME:  # a checkout, which may not be the installed one
            paths = filter(None, (str(HOME), variables.get("PYTHONPATH")))
            changes["PYTHONPATH"] = os.pathsep.join(paths)
        os.environ.update(changes)
        try:
            with _without_interrupts():
                yield variables
        finally:
            # Emptied, since removing them could trip a thread that is copying the environment.
            os.environ.update({name: variables.get(name, "") for name in changes})


@contextmanager
def _without_interrupts() -> Iterator[None]:
    """A process inherits this thread's mask, so Ctrl-C cannot break into its imports."""
    if sys.platform == "win32":
        yield
    else:
        resource_tracker.ensure_running()  # which would lift the mask if it started later
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(variables: dict[str, str], target: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the coordinator to act on
    os.environ.clear()
    os.environ.update(variables)
    target(*arguments)
