"""`grader switch`: lets another assignment folder go on in an output folder."""

from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.cli import options
from grader.cli.progress import say
from grader.gradebook import Gradebook
from grader.judge.suite import load_suite
from grader.messages import tell
from grader.pipeline import same_assignment
from grader.pipeline.catalogue import rubric_of


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.assignment
def switch(folder: Path, assignment_name: str) -> None:
    """Have ASSIGNMENT grade DIR from now on, in place of the assignment that did.

    Hand-ins and decisions stay. Grades change at the next `grade`, `sync` or `serve`.
    """
    options.refuse_course_file(folder)
    assignment = load_assignment(assignment_name)
    rubric = rubric_of(assignment, load_suite(assignment))
    with Gradebook.open(folder) as book:
        differences = same_assignment.switch(book, assignment, rubric)
    say(
        [
            tell(
                "switch.done-with-differences" if differences else "switch.done",
                folder=folder,
                assignment=assignment_name,
            )
        ]
    )
    say(f"    {line}" for line in differences)
    say([tell("switch.grade-again")])
