"""The real `grader grade`, in a process that a test can watch and harm."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil

from tests.support.needs import require

PATIENCE = 120
"""Seconds. Only a run that hangs takes so long."""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE / 2
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


def results_in(out):
    return {path.stem: json.loads(path.read_bytes()) for path in out.glob("results/*.json")}


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Run:
    """Started in a session of its own, as a terminal would, which tells its processes apart."""

    def __init__(self, assignment, source, out, backend, *options, jobs=2, env=None):
        require(*{"docker": ["docker"], "bubblewrap": ["bwrap"], "none": []}[backend])
        self.out = out
        words = ["grade", assignment, source, "--out", out, "--sandbox", backend, "--jobs", jobs]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "grader", *map(str, words), *options],
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def finish(self):
        """The exit status. It comes once the workers, which share the output, have ended too."""
        self.printed, self.errors = self.process.communicate(timeout=PATIENCE)
        assert "Traceback" not in self.errors, self.errors
        return self.process.returncode

    def graded(self):
        """How many results are in the gradebook."""
        address = f"{(self.out / 'gradebook.sqlite').as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT count(*) FROM results").fetchone()[0]
        return 0

    def processes(self):
        def is_ours(process):
            with suppress(OSError):
                return os.getsid(process.pid) == self.process.pid and is_running(process)
            return False

        return list(filter(is_ours, psutil.process_iter()))

    def workers(self):
        """Forks of the process that has done their imports."""

        def is_worker(process):
            with suppress(psutil.NoSuchProcess):
                return all(
                    "forkserver" in " ".join(p.cmdline()) for p in (process, process.parent())
                )
            return False

        return list(filter(is_worker, psutil.Process(self.process.pid).children(recursive=True)))
