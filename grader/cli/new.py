"""`grader new`: starts an assignment that already validates."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.assignment.copies import old_copy_of
from grader.authoring import scaffold
from grader.authoring.upgrade import InstructorsChanges, changes_in
from grader.cli import options
from grader.cli.progress import say
from grader.messages import Language, tell
from grader.results import Files
from grader.support.paths import bundled


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--from",
    "assignment_name",
    metavar="ASSIGNMENT",
    help="Extend this assignment: DIR inherits all of it. [default: the smallest lab]",
)
@click.option("--whole", is_flag=True, help="Copy every file instead. Upgrades will not reach it.")
@options.language
def new(folder: Path, assignment_name: str | None, whole: bool, language: Language | None) -> None:
    """Start an assignment in DIR, which must be new or empty."""
    quoted, source = shlex.quote(folder.as_posix()), assignment_name

    def write(files: Files) -> None:
        scaffold.write_new(folder, scaffold.in_language(files, language) if language else files)

    if source and not whole and (lab := old_copy_of(Path(source))):
        changes = changes_in(Path(source), lab)
        write(scaffold.upgraded(lab, changes))
        say(_on_upgrade(source, lab, folder, changes))
    elif source and not whole:
        write(scaffold.extending(load_assignment(source), folder))
        say([tell("new.extends", folder=folder, source=source)])
        say([f"    grader grade {quoted} INPUT --out DIR"])
    else:
        name = source or bundled("templates") / scaffold.TEMPLATE
        write(scaffold.whole_copy(load_assignment(name, as_written=True), folder))
        say([tell("new.copied", folder=folder)])
        say([f"    grader validate {quoted}" + " --write-starter" * bool(source)])


def _on_upgrade(old: str, lab: str, folder: Path, changes: InstructorsChanges) -> Iterator[str]:
    added = "".join(f", {name}" for name in changes.added)
    yield tell("new.upgraded", folder=folder, lab=lab, old=Path(old), added=added)
    if changes.changed:
        yield tell("new.not-carried", lab=lab)
        yield from (f"    {name}" for name in changes.changed)
        yield tell("new.change-again", lab=lab)
