"""`grader new`: starts an assignment that already validates."""

import shlex
from pathlib import Path

import click

from grader.assignment import load_assignment
from grader.assignment.copies import old_copy_of
from grader.authoring import scaffold
from grader.authoring.upgrade import changes_in
from grader.cli import options
from grader.cli.progress import say
from grader.support.paths import bundled


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--from",
    "source",
    metavar="ASSIGNMENT",
    help="Extend this assignment: DIR inherits all of it. [default: the smallest lab]",
)
@click.option("--whole", is_flag=True, help="Copy every file instead. Upgrades will not reach it.")
def new(folder: Path, source: str | None, whole: bool) -> None:
    """Start an assignment in DIR, which must be new or empty."""
    quoted = shlex.quote(folder.as_posix())
    if source and not whole and (lab := old_copy_of(Path(source))):
        _upgrade(Path(source), lab, folder)
    elif source and not whole:
        scaffold.write_new(folder, scaffold.extending(load_assignment(source), folder))
        say([f"Wrote {folder}, which extends {source}. Edit its assignment.toml, then run:"])
        say([f"    grader grade {quoted} INPUT --out DIR"])
    else:
        name = source or bundled("templates") / scaffold.TEMPLATE
        original = load_assignment(name, as_written=True)
        scaffold.write_new(folder, scaffold.whole_copy(original, folder))
        say([f"Wrote {folder}. Change assignment.toml, reference/ and the checks, then run:"])
        say([f"    grader validate {quoted}" + " --write-starter" * bool(source)])


def _upgrade(old: Path, lab: str, folder: Path) -> None:
    changes = changes_in(old, lab)
    scaffold.write_new(folder, scaffold.upgraded(lab, changes))
    added = "".join(f", {name}" for name in changes.added)
    say([f"Wrote {folder}, which extends {lab}. From {old} it has your settings{added}."])
    if changes.changed:
        say([f"You had also changed or deleted these files of {lab}. That was NOT carried over:"])
        say(f"    {name}" for name in changes.changed)
        say([f"To change them again, start from today's: grader new COPY --from {lab} --whole"])
