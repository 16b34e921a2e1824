"""`grader forget`: erase one person's data."""

from pathlib import Path

import click

from grader import outputs
from grader.errors import UserError
from grader.feedback import printable
from grader.gradebook import Gradebook
from grader.text import fold


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("student")
def forget(folder: Path, student: str) -> None:
    """Erase STUDENT, an id or a whole name, from the gradebook and every output in DIR.

    This cannot be undone. A partner keeps the joint work and its grade.
    """
    with Gradebook.open(folder) as book:
        person = book.find(student)
        who = printable(f"{person.id} ({person.name})" if person.name else person.id)
        if fold(student.strip()) not in (fold(person.id), fold(person.name)):
            raise UserError(
                f"Erasing needs the id or the whole name. If you mean {who}, give that."
            )
        partners = outputs.forget(book, person)
    click.echo(f"Erased {who} from {folder}.")
    if partners:
        kept = printable(", ".join(partners))
        click.echo(f"The files handed in together stay with {kept}, and may name both.")
    click.echo(
        "Remove them from your download, roster, exports and backups too: "
        "grading those again would bring them back."
    )
