"""`grader forget`: erase one person's data."""

from pathlib import Path

import click

from grader import outputs
from grader.cli.options import PATH
from grader.cli.progress import say
from grader.errors import UserError
from grader.feedback import printable
from grader.gradebook import Gradebook
from grader.messages import label
from grader.support.text import fold


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("student")
@click.option("--allow-again", is_flag=True, help="Let someone who was erased be graded again.")
def forget(folder: Path, student: str, allow_again: bool) -> None:
    """Erase STUDENT, an id or a whole name, from the gradebook and every output in DIR.

    This cannot be undone, and later runs leave them out. A partner keeps the joint work and its
    grade.
    """
    with Gradebook.open(folder) as book:
        if allow_again:
            if not book.allow_again(student):
                raise UserError(f"Nobody was erased under '{student}': give the id or whole name.")
            say([f"{student} will be graded again when they are next in the input."])
            return
        person = book.find(student)
        who = printable(label(person))
        if fold(student.strip()) not in (fold(person.id), fold(person.name)):
            raise UserError(
                f"Erasing needs the id or the whole name. If you mean {who}, give that."
            )
        partners = [label(book.find(partner)) for partner in outputs.forget(book, person)]
    say([f"Erased {who} from {folder}, along with any stored roster, groups and upgrade backup."])
    if partners:
        say([f"The files handed in together stay with {', '.join(partners)}, and may name both."])
    say(["Later runs leave them out. Your download, roster, exports and backups still name them."])
