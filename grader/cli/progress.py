"""What commands print while they work."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from grader.feedback import printable


def say(lines: Iterable[str]) -> None:
    """Print lines that may hold students' text."""
    for line in lines:
        click.echo(printable(line, sys.stdout.encoding or "utf-8"))


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[..., None]]:
    """A bar, or a spinner if there is no total, on a terminal only. Gives what advances it."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns: list[bars.ProgressColumn] = [bars.SpinnerColumn(), bars.TextColumn(label)]
    if total is not None:
        columns += [bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()]
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda *_: bar.advance(task)
