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

from grader.support.paths import HOME

_LAUNCHING = threading.Lock()


def worker_modules(backend: str) -> list[str]:
    engine = ["grader.sandbox.docker_engine"] if backend == "docker" else []
    return ["grader.pipeline.preloaded", *engine]


def get_ready(modules: Sequence[str]) -> None:
    """Have the imports begin, while this process goes on with its own."""
    if sys.platform == "linux":
        with _shielded(), suppress(OSError):
            _start_fork_server(modules)


def launch(modules: Sequence[str], target: Callable[..., None], *arguments: object) -> BaseProcess:
    """`modules` only save time: those of the first call are imported ahead, where that can be."""

    def start(method: str) -> BaseProcess:
        context: Any = multiprocessing.get_context(method)
        process: BaseProcess = context.Process(target=_begin, args=(variables, target, *arguments))
        process.start()
        return process

    with _shielded() as variables:
        if sys.platform == "linux":
            # Its socket is in the temporary folder, which may be cleaned, or have too long a path.
            with suppress(OSError, EOFError):
                _start_fork_server(modules)
                return start("forkserver")
        return start("spawn")


def _start_fork_server(modules: Sequence[str]) -> None:
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(list(modules))
    forkserver.ensure_running()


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
