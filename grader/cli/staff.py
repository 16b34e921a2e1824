"""`grader staff`: invite staff, and share the marking out among them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import click

from grader.cli.language import in_staff_language
from grader.cli.options import PATH
from grader.cli.progress import say
from grader.feedback import printable
from grader.gradebook import Gradebook
from grader.gradebook.staff import Role
from grader.intake.tables import file_content
from grader.marking import sharing
from grader.marking import staff as rules
from grader.marking.averages import averages
from grader.marking.groups import groups_from, keep_group_list
from grader.marking.sharing import Method, Plan
from grader.messages import Wording, label, msg, staff_language, tell

folder_argument = click.argument("folder", metavar="DIR", type=PATH)
role_option = click.option("--role", type=click.Choice(get_args(Role), case_sensitive=False))
groups_option = click.option("--groups", metavar="A,B", help="The groups of students they mark.")


@click.group()
def staff() -> None:
    """Give each member of staff a sign-in, a role and a share of the marking.

    A server may be running on DIR. MEMBER is an e-mail address, an id or a whole name.
    """


@contextmanager
def opened(folder: Path) -> Iterator[tuple[Gradebook, Gradebook]]:
    """The folder's gradebook, and the one that has its staff."""
    with Gradebook.open(folder) as book:
        yield book, book


@click.command()
@folder_argument
@click.argument("name")
@click.argument("member_id", metavar="[EMAIL]", default="")
@role_option
@groups_option
def invite(folder: Path, name: str, member_id: str, role: Role | None, groups: str | None) -> None:
    """Add NAME, by default as a marker, and print the link with which they choose a password."""
    invitee = rules.Invitee(name, member_id, role or "marker", groups_from(groups or ""))
    with opened(folder) as (_, home):
        _print_link(home, rules.invite(home, invitee))


@click.command()
@folder_argument
@click.argument("member")
def link(folder: Path, member: str) -> None:
    """Print a new link, for a member who lost theirs or forgot their password."""
    with opened(folder) as (_, home):
        _print_link(home, rules.new_invitation(home, rules.find_member(home, member)))


@click.command()
@folder_argument
@click.argument("member")
@role_option
@groups_option
def change(folder: Path, member: str, role: Role | None, groups: str | None) -> None:
    """Give a member another role, or other groups."""
    if role is None and groups is None:
        raise click.UsageError("Give --role or --groups.")
    with opened(folder) as (book, home):
        chosen = None if groups is None else groups_from(groups)
        rules.change(home, rules.find_member(home, member), role, chosen)
        say(_staff_lines(book, home))


@click.command()
@folder_argument
@click.argument("member")
def remove(folder: Path, member: str) -> None:
    """End a member's sessions and sign-in. Their decisions stand, and others get their share."""
    with opened(folder) as (_, home):
        rules.remove(home, found := rules.find_member(home, member))
    say([tell("staff.removed", who=printable(label(found)))])


@click.command()
@folder_argument
@click.option("--by", "method", type=click.Choice(get_args(Method)), default="evenly")
@click.option("--among", metavar="MEMBER", multiple=True, help="[default: every marker]")
@click.option("--groups", metavar="FILE", type=PATH, help="Students and their group, as a table.")
def share(folder: Path, method: Method, among: tuple[str, ...], groups: Path | None) -> None:
    """Share the work out, evenly or by group. What a marker has begun stays with them."""
    with opened(folder) as (book, home):
        markers = tuple(rules.find_member(home, member).id for member in among)
        with book.transaction():
            if groups:
                keep_group_list(book, file_content(groups), str(groups))
            sharing.share_out(book, home, Plan("group" if groups else method, markers))
        say(_progress_lines(book, home))


@click.command()
@folder_argument
@click.argument("student")
@click.argument("member")
def give(folder: Path, student: str, member: str) -> None:
    """Put STUDENT, with their team, in a member's share."""
    with opened(folder) as (book, home):
        sharing.give(book, home, book.find(student).id, rules.find_member(home, member))
        say(_progress_lines(book, home))


@click.command("list")
@folder_argument
def list_staff(folder: Path) -> None:
    """List the staff, each share's progress, and the items on which markers differ."""
    with opened(folder) as (book, home):
        say(_staff_lines(book, home))


for _command in (invite, link, list_staff, change, remove, share, give):
    staff.add_command(in_staff_language(_command))


def _print_link(home: Gradebook, invitation: rules.Invitation) -> None:
    address = rules.server_address(home)
    name, days = printable(invitation.member.name), rules.INVITATION_DAYS
    say([tell("staff.send-link", name=name, days=days), invitation.link(address)])
    if not address:
        say([tell("staff.no-address")])


def _staff_lines(book: Gradebook, home: Gradebook) -> list[str]:
    lines = []
    for member in rules.active_members(home):
        facts = [tell(f"staff.roles.{member.role}"), ", ".join(member.groups)]
        facts.append("" if member.has_joined else tell("staff.invited"))
        lines.append(printable(" · ".join(filter(None, [label(member), *facts]))))
    if not lines:
        return [tell("staff.nobody-yet")]
    return [*lines, "", *_progress_lines(book, home), *_average_lines(book)]


def _progress_lines(book: Gradebook, home: Gradebook) -> list[str]:
    sharing.update_shares(book, home)
    plan = sharing.plan_of(book, rules.active_members(home))
    lines = [tell(f"staff.plan.{(plan.method or 'by-hand') if plan else 'none'}")]
    for row in sharing.progress(book, home, book.grades()):
        name = printable(row.marker.name) if row.marker else tell("staff.nobody")
        counts = {"final": row.final, "all": row.handed_in, "requests": row.requests}
        lines.append("  " + Wording(staff_language())("staff.progress-line", name=name, **counts))
    return lines


def _average_lines(book: Gradebook) -> Iterator[str]:
    words = Wording(staff_language())
    for item in averages(book, {grade.student.id: grade for grade in book.grades()}):
        for name, average in item.by_marker.items():
            if average.gap is not None:
                said = msg(
                    "staff.differs",
                    item=item.subject.id,
                    name=printable(name),
                    mean=round(average.mean, 2),
                    others=round(average.mean - average.gap, 2),
                    most=item.max_points,
                )
                yield words(said)
