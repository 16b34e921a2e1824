"""`grader doctor`: what this machine lacks, and how to get it."""

import platform
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

import click

from grader.assignment import Assignment, load_assignment
from grader.cli import options
from grader.errors import UserError
from grader.gradebook.database import require_sqlite
from grader.intake.programs import bsdtar
from grader.messages import tell
from grader.pipeline.requirements import unmet
from grader.sandbox import Backend
from grader.sandbox.machine import try_backend
from grader.support.paths import cache_dir

ROOM_GB = 2
EXTRAS = {"cluster": ("distributed", "`--cluster`")}


class Finding(NamedTuple):
    subject: str
    ok: bool
    text: str


@click.command()
@click.argument("assignment_name", metavar="[ASSIGNMENT]", default="mlp")
@options.language
def doctor(assignment_name: str, **_: object) -> None:
    """Say what this machine lacks to grade ASSIGNMENT, and how to get it.

    Builds the sandbox if need be, and starts it. Exits 1 if this machine cannot grade.
    """
    working = []
    for line in _examine(load_assignment(assignment_name)):
        state = tell("doctor.ok" if line.ok else "doctor.missing")
        mark = click.style(f"{state:8}", "green" if line.ok else "yellow")
        click.echo(f"{mark}{line.subject:12}{line.text}")
        if line.ok:
            working.append(line.subject)
    if "sqlite" not in working:
        click.echo("\n" + tell("doctor.no-gradebook"))
        sys.exit(1)
    if not {"docker", "bubblewrap"} & set(working):
        click.echo("\n" + tell("doctor.no-sandbox"))
        sys.exit(1)
    click.echo("\n" + tell("doctor.can-grade" if "docker" in working else "doctor.with-bubblewrap"))


def _examine(assignment: Assignment) -> Iterator[Finding]:
    python = tell("doctor.python", version=platform.python_version(), system=platform.system())
    yield Finding("python", True, python)
    yield _sqlite()
    yield _cache()
    left_out = unmet(assignment, "docker")
    for part, why in left_out.items():
        yield Finding(part, False, tell("doctor.part", why=why))
    assignment = assignment.without(left_out)
    yield _backend("docker", assignment)
    if sys.platform == "linux":
        yield _backend("bubblewrap", assignment)
    yield Finding(
        "archives", bool(bsdtar()), tell("doctor.archives" if bsdtar() else "doctor.no-rar")
    )
    for extra, (module, use) in EXTRAS.items():
        found = find_spec(module) is not None
        said = tell("doctor.extra" if found else "doctor.no-extra", use=use, extra=extra)
        yield Finding(extra, found, said)


def _sqlite() -> Finding:
    try:
        require_sqlite()
    except UserError as error:
        return Finding("sqlite", False, str(error))
    return Finding("sqlite", True, sqlite3.sqlite_version)


def _cache() -> Finding:
    try:
        free = shutil.disk_usage(cache_dir()).free / 1e9
    except OSError as error:
        return Finding("cache", False, tell("doctor.no-cache", cause=str(error)))
    text = tell("doctor.cache", folder=cache_dir(), free=round(free))
    if free < ROOM_GB:
        return Finding("cache", False, tell("doctor.full-cache", cache=text, room=ROOM_GB))
    return Finding("cache", True, text)


def _backend(backend: Backend, assignment: Assignment) -> Finding:
    try:
        return Finding(backend, True, try_backend(backend, assignment.sandbox, assignment.folder))
    except UserError as error:
        return Finding(backend, False, str(error))
