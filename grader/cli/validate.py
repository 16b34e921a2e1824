"""`grader validate`: tests the assignment itself."""

import sys
from functools import partial

import click

from grader.assignment import load_assignment, with_authors_paths
from grader.authoring import mutation, starter, validation
from grader.authoring.proofreading import proofread
from grader.authoring.table import mistake_table
from grader.cli import options
from grader.cli.progress import progress, say
from grader.judge.suite import load_suite
from grader.messages import msg, tell
from grader.pipeline.catalogue import rubric_of
from grader.pipeline.jobs import best_backend
from grader.pipeline.requirements import available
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
@click.option("--whole", is_flag=True, help="Fail if a part must be left out on this machine.")
@click.option(
    "--mutate", is_flag=True, help="Also list small changes to the reference that cost no point."
)
@click.option(
    "--most-changes",
    type=click.IntRange(1),
    default=500,
    show_default=True,
    help="How many changes --mutate may try.",
)
@click.option(
    "--most-seconds",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="After how long --mutate starts no new batch of changes.",
)
def validate(
    assignment_name: str,
    sandbox: Backend | None,
    jobs: int | None,
    seeds: int,
    write_starter: bool,
    whole: bool,
    mutate: bool,
    most_changes: int,
    most_seconds: float,
) -> None:
    """Grade the reference, its variants, the starter and each mistake. Exit 0 if all is sound."""
    assignment = proofread(assignment_name)
    if write_starter:
        starter.write_starter(load_assignment(assignment_name, as_written=True))
        assignment = load_assignment(assignment_name)
    rubric = rubric_of(assignment, load_suite(assignment))
    if sandbox is None:
        sandbox, why = best_backend(assignment)
        say([tell("validate.no-sandbox", why=why)] if why else [])
    assignment, left_out = available(assignment, sandbox)
    omissions = [tell("validate.left-out", part=part, why=why) for part, why in left_out.items()]

    with local_workers(assignment, sandbox, jobs) as workers:
        found = validation.validate(
            assignment, rubric, workers, seeds, partial(progress, tell("validate.validating"))
        )
        problems = [*map(with_authors_paths, found.problems)] + omissions * whole
        say([*mistake_table(found), *found.notes, *omissions * (not whole), *problems])
        if mutate and not problems:
            changes = mutation.mutate(
                assignment,
                rubric,
                found.code_parts,
                workers,
                partial(progress, tell("validate.mutating")),
                most=most_changes,
                seconds=most_seconds,
            )
            problems = changes.faults
            unrun = (tell("validate.unrun", part=part) for part in left_out)
            say([*changes.lines(), *unrun, *problems])

    mistakes = len({subject.mistake for subject in found.wrong})
    tried = tell(
        "validate.tried",
        right=msg("validate.right", n=len(found.right)),
        mutants=msg("validate.mutants", n=len(found.wrong)),
        mistakes=msg("validate.mistakes", n=mistakes),
        seeds=msg("validate.seeds", n=seeds),
    ) + "".join(tell("validate.without", part=part) for part in left_out)
    say([tell("validate.problems" if problems else "validate.sound", n=len(problems), tried=tried)])
    sys.exit(1 if problems else 0)
