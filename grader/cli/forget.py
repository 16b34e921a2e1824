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
def forget(folder: Path, student: str) -> None:
    """Erase STUDENT, an id or a whole name, from the gradebook and every output in DIR.

    This cannot be undone. A partner keeps the joint work and its grade.
    """
    with Gradebook.open(folder) as book:
        person = book.find(student)
        who = printable(label(person))
        if fold(student.strip()) not in (fold(person.id), fold(person.name)):
            raise UserError(
                f"Erasing needs the id or the whole name. If you mean {who}, give that."
            )
        partners = [label(book.find(partner)) for partner in outputs.forget(book, person)]
    say([f"Erased {who} from {folder}, along with any stored roster and groups."])
    if partners:
        say([f"The files handed in together stay with {', '.join(partners)}, and may name both."])
    say(["Remove them from your download, roster, exports and backups too, or they will be back."])
