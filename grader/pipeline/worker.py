"""What runs in a worker process, which keeps its judge and its sandbox from job to job."""

import atexit
import functools
import gc
from pathlib import Path

import msgspec

from grader.assignment import Assignment
from grader.errors import GraderFault
from grader.messages import msg
from grader.pipeline.catalogue import catalogue
from grader.pipeline.jobs import Job, Setup
from grader.pipeline.submission import Grader
from grader.results import Result


def warm_up(setup: bytes) -> None:
    _grader(setup)


def run_job(setup: bytes, job: Job) -> Result:
    return _grader(setup).grade(job)


def signatures(setup: bytes) -> bytes:
    grader = _grader(setup)
    return msgspec.msgpack.encode(grader.signatures) if catalogue(grader.assignment) else b""


@functools.cache
def _grader(encoded: bytes) -> Grader:
    setup = msgspec.msgpack.decode(encoded, type=Setup)
    assignment = Assignment(Path(setup.folder), setup.settings)
    if assignment.fingerprint != setup.fingerprint:
        raise GraderFault(msg("grading.assignment-changed"))
    grader = Grader(assignment, setup.environment)
    atexit.register(grader.close)
    gc.freeze()  # the collector need not walk through pytest and numpy again and again
    gc.set_threshold(50_000)  # nor through a hand-in's syntax trees while they are being built
    return grader
