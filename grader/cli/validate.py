"""`grader validate`: tests the assignment itself."""

import sys
from functools import partial

import click

from grader.assignment import load_assignment
from grader.authoring import validation
from grader.authoring.starter import starter_of
from grader.authoring.table import mistake_table
from grader.cli import options
from grader.cli.progress import progress, say
from grader.pipeline.jobs import best_backend
from grader.pipeline.workers import local_workers
from grader.sandbox import Backend


@click.command()
@options.assignment
@options.sandbox_if_any
@options.jobs
@click.option(
    "--seeds",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    help="How many times each solution is graded, on other inputs.",
)
@click.option("--write-starter", is_flag=True, help="First make starter/ again from the reference.")
def validate(
    assignment_name: str, sandbox: Backend | None, jobs: int | None, seeds: int, write_starter: bool
) -> None:
    """Grade the reference, its variants, the starter and each mistake. Exit 0 if all is sound."""
    assignment = load_assignment(assignment_name)
    if write_starter:
        for name, content in starter_of(assignment).items():
            file = assignment.folder / "starter" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    if sandbox is None:
        sandbox, why = best_backend(assignment)
        say([f"Running with no sandbox. {why}"] if why else [])
    with local_workers(assignment, sandbox, jobs) as workers:
        found = validation.validate(assignment, workers, seeds, partial(progress, "Validating"))

    say([*mistake_table(found), "", *found.problems])
    tried = (
        f"{len(found.right)} right solutions, the starter and {len(found.wrong)} mutants "
        f"of {len(found.rubric.mistakes)} mistakes, on {seeds} seeds"
    )
    say([f"{len(found.problems)} problems in {tried}." if found.problems else f"Sound: {tried}."])
    sys.exit(1 if found.problems else 0)
