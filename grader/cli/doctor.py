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
from grader.errors import UserError
from grader.gradebook.database import require_sqlite
from grader.intake.programs import bsdtar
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
@click.argument("assignment", default="mlp")
def doctor(assignment: str) -> None:
    """Say what this machine lacks to grade ASSIGNMENT, and how to get it.

    Builds the sandbox if need be, and starts it. Exits 1 if this machine cannot grade.
    """
    working = []
    for line in _examine(load_assignment(assignment)):
        mark = click.style(f"{'ok' if line.ok else 'missing':8}", "green" if line.ok else "yellow")
        click.echo(f"{mark}{line.subject:12}{line.text}")
        if line.ok:
            working.append(line.subject)
    if "sqlite" not in working:
        click.echo("\nThis Python cannot keep a gradebook.")
        sys.exit(1)
    if not {"docker", "bubblewrap"} & set(working):
        click.echo("\nNo sandbox starts, so this machine cannot grade other people's code safely.")
        sys.exit(1)
    option = "" if "docker" in working else " with --sandbox bubblewrap"
    click.echo(f"\nThis machine can grade{option}.")


def _examine(assignment: Assignment) -> Iterator[Finding]:
    yield Finding("python", True, f"{platform.python_version()} on {platform.system()}")
    yield _sqlite()
    yield _cache()
    left_out = unmet(assignment, "docker")
    for part, why in left_out.items():
        yield Finding(part, False, f"This part cannot be graded. {why.en}")
    assignment = assignment.without(left_out)
    yield _backend("docker", assignment)
    if sys.platform == "linux":
        yield _backend("bubblewrap", assignment)
    advice = "rar files go to review: install bsdtar (on Debian and Ubuntu, libarchive-tools)"
    yield Finding("archives", bool(bsdtar()), "zip, tar, 7z and rar" if bsdtar() else advice)
    for extra, (module, use) in EXTRAS.items():
        found = find_spec(module) is not None
        advice = f"only for {use}: install mlp-grader again with the extra [{extra}]"
        yield Finding(extra, found, f"{use} can run" if found else advice)


def _sqlite() -> Finding:
    try:
        require_sqlite()
    except UserError as error:
        return Finding("sqlite", False, str(error))
    return Finding("sqlite", True, sqlite3.sqlite_version)


def _cache() -> Finding:
    advice = "set GRADER_CACHE to another folder"
    try:
        free = shutil.disk_usage(cache_dir()).free / 1e9
    except OSError as error:
        return Finding("cache", False, f"{error}: {advice}")
    text = f"{cache_dir()}, {free:.0f} GB free"
    if free < ROOM_GB:
        return Finding("cache", False, f"{text}: make room for {ROOM_GB} GB, or {advice}")
    return Finding("cache", True, text)


def _backend(backend: Backend, assignment: Assignment) -> Finding:
    try:
        return Finding(backend, True, try_backend(backend, assignment.sandbox, assignment.folder))
    except UserError as error:
        return Finding(backend, False, str(error))
