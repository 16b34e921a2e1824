"""`grader new`: starts an assignment that already validates."""

import shlex
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.authoring.scaffold import TEMPLATE, copy_assignment
from grader.cli import options
from grader.cli.progress import say
from grader.support.paths import bundled


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--from",
    "source",
    metavar="ASSIGNMENT",
    help="Copy this assignment, with its reference. [default: a small example]",
)
def new(folder: Path, source: str | None) -> None:
    """Start an assignment in DIR, which must be new or empty."""
    copy_assignment(load_assignment(source or bundled("templates") / TEMPLATE), folder)
    say(
        [
            f"Wrote {folder}. Change assignment.toml, reference/ and the checks, then run:",
            f"    grader validate {shlex.quote(folder.as_posix())} --write-starter",
        ]
    )
