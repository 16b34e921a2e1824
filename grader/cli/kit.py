"""`grader kit`: what students get."""

from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.cli.progress import progress, say
from grader.kit.writing import write_kit
from grader.messages import tell
from grader.pipeline.requirements import unmet
from grader.settings import Language


@click.command()
@options.assignment
@options.out
@options.language
def kit(assignment_name: str, out: Path, language: Language | None) -> None:
    """Write the starter, a guide and the self-check into DIR and DIR.zip. They hold no solution."""
    assignment = load_assignment(assignment_name)
    with progress(tell("progress.kit"), None):
        archive = write_kit(assignment, out, language)
    say(
        tell("kit-writing.part-not-tried", part=part, why=why)
        for part, why in unmet(assignment, "none").items()
    )
    say([tell("kit-writing.wrote", out=out, archive=archive)])
