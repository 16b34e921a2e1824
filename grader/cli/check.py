"""`grader check`: the self-check, as a kit's check.py runs it."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.messages import Wording
from grader.selfcheck.options import self_check_options
from grader.selfcheck.running import Request, run


@click.command()
@options.assignment
@click.argument("path", type=options.PATH)
@click.option(
    "--sandbox",
    "backend",
    type=options.BACKEND,
    default="none",
    show_default=True,
    help="Choose docker for code that is not your own.",
)
@self_check_options(Wording("en"))
def check(assignment_name: str, path: Path, **choices: Any) -> None:
    """Run the public checks on PATH: a folder, an archive or a file. Exit 0 if all pass."""
    sys.exit(run(load_assignment(assignment_name), Request(path, **choices)))
