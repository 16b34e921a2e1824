"""What a worker is sent. It is all data, so the worker may be on another machine."""

import hashlib

import msgspec
from msgspec import Struct

from grader.assignment import Assignment
from grader.errors import UserError
from grader.intake import readers
from grader.pipeline.requirements import available, insist
from grader.results import Choice, Files, digest_of
from grader.sandbox import Backend, Environment, prepare
from grader.settings import Settings
from grader.support.engine import engine_version

UNREAD = "\0"
"""The one file of an upload that could not be read from disk. It holds the cause."""


class Job(Struct, frozen=True):
    upload: Files
    secret: bytes
    """With the hand-in's content, it seeds the checks' inputs."""
    parts: frozenset[str]
    choice: Choice = Choice()
    handouts: Files = {}
    public_only: bool = False
    repair: bool = True
    """False gives the checks' own verdict, with no search for slips."""


class Setup(Struct, frozen=True):
    """What a worker needs before its first job."""

    folder: str
    settings: Settings
    """Not always as in the folder: parts may be left out, or data may have moved."""
    fingerprint: str
    environment: Environment
    engine: str
    """Changes with this package's code and with the archive formats that it can open."""

    def key(self, digest: str, choice: Choice, handouts: Files) -> str:
        """Equal keys give equal results, so a stored one can be used again."""
        inputs = (self.fingerprint, self.environment.id, self.engine, digest, choice)
        encoded = msgspec.json.encode((*inputs, digest_of(handouts)), order="sorted")
        return hashlib.sha256(encoded).hexdigest()


def set_up(assignment: Assignment, backend: Backend) -> Setup:
    """Check the back end, and build its image if need be."""
    insist(assignment, backend)
    environment = prepare(backend, assignment.sandbox, assignment.folder)
    engine = f"{engine_version()} {readers()}"
    folder, settings = str(assignment.folder), assignment.settings
    return Setup(folder, settings, assignment.fingerprint, environment, engine)


def best_backend(assignment: Assignment) -> tuple[Backend, str]:
    """For code that is the author's own: Docker, or else no sandbox and the reason."""
    try:
        available(assignment, "docker")
    except UserError as error:
        return "none", str(error)
    return "docker", ""
