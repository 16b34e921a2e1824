"""`grader similar`: hand-ins that are unusually alike."""

from contextlib import nullcontext
from pathlib import Path

import click

from grader.cli.options import PATH, refuse_course_file
from grader.cli.progress import say
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.messages import label, msg, tell
from grader.outputs import SIMILARITY_PAGE, write_file

PRINTED = 10


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--against",
    metavar="OLD_DIR",
    type=PATH,
    help="Also compare with this output folder, of an earlier year.",
)
@click.option(
    "--show",
    default=50,
    show_default=True,
    type=click.IntRange(0),
    help="How many pairs the page puts side by side.",
)
def similar(folder: Path, against: Path | None, show: int) -> None:
    """Write DIR/similarity.html: pairs whose code or report is unusually alike.

    It is for staff only, and changes no grade.
    """
    refuse_course_file(folder)
    # Late, for the sake of --help: copydetect imports matplotlib.
    from grader.similarity import search, similarity_page

    with (
        Gradebook.open(folder) as book,
        Gradebook.open(against) if against else nullcontext() as old,
    ):
        if old and old.secret == book.secret:
            raise UserError(msg("similar.same-gradebook", against=against, folder=folder))
        found = search(book, old)
        write_file(folder / SIMILARITY_PAGE, similarity_page(book.rubric, found, show).encode())
    lines = [tell("similar.found", n=len(found.pairs), compared=found.compared)]
    for pair in found.pairs[:PRINTED]:
        teams = (work.attempt.submission.authors for work in (pair.first, pair.second))
        first, second = (" + ".join(map(label, team)) for team in teams)
        earlier = tell("similar.earlier") if pair.second.earlier else ""
        lines.append(
            tell(
                f"similar.{pair.kind.name}",
                percent=f"{100 * pair.share:>3.0f}",
                first=first,
                second=second,
                earlier=earlier,
            )
        )
    if found.ungraded:
        lines.append(tell("similar.ungraded", n=found.ungraded))
    say([*lines, tell("similar.see", page=folder / SIMILARITY_PAGE)])
