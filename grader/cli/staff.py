"""`grader staff`: invite staff, and share the marking out among them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, get_args

import click

from grader.assignment.folders import is_course_file
from grader.cli.language import in_staff_language
from grader.cli.options import PATH
from grader.cli.progress import say
from grader.course.column import Column
from grader.course.file import read_course
from grader.course.opening import find_in_lab, open_course, place_in_course
from grader.course.staff import appoint
from grader.feedback import printable
from grader.feedback.class_list import in_brief
from grader.gradebook import Gradebook
from grader.gradebook.shares import deciders
from grader.gradebook.staff import Role
from grader.intake.tables import file_content
from grader.marking import sharing
from grader.marking import staff as rules
from grader.marking.averages import averages
from grader.marking.groups import groups_from, keep_group_list
from grader.marking.sharing import Marked, Method, Plan, SharedLab
from grader.messages import Message, Wording, label, msg, staff_language, tell

folder_argument = click.argument("folder", metavar="DIR", type=PATH)
role_option = click.option("--role", type=click.Choice(get_args(Role), case_sensitive=False))
groups_option = click.option("--groups", metavar="A,B", help="The groups of students they mark.")


@click.group()
def staff() -> None:
    """Give each member of staff a sign-in, a role and a share of the marking.

    DIR is a lab's output folder, or a course's file for all its labs. A server may be running.
    MEMBER is an e-mail address, a login or a whole name.
    """


class Opened(NamedTuple):
    home: Gradebook
    """The gradebook that has the staff."""
    labs: dict[str, SharedLab]
    """Those that the command is about, by their id in the course. A lone lab's is empty."""
    columns: Mapping[str, Column] = {}
    """Those of a course's labs."""

    def marked(self, lab: str) -> Iterable[Marked]:
        if column := self.columns.get(lab):
            return column.marked()
        return list(map(Marked.of, self.labs[lab].book.grades()))


@contextmanager
def opened(path: Path) -> Iterator[Opened]:
    """A lone lab's folder, the folder of one lab of a course, or a course's file."""
    if is_course_file(path):
        course, only = read_course(path), None
    else:
        with Gradebook.open(path) as book:
            if (place := place_in_course(book)) is None:
                yield Opened(book, {"": SharedLab(book, book)})
                return
        course, only = place[0], place[1].id
    with open_course(course, say) as home:
        appoint(home)
        columns = ((id, c) for id, c in home.table.columns.items() if only in (None, id))
        labs = {id: SharedLab(c.book, home, c.own_id) for id, c in columns}
        yield Opened(home, labs, home.table.columns)


@click.command()
@folder_argument
@click.argument("name")
@click.argument("member_id", metavar="[EMAIL]", default="")
@role_option
@groups_option
def invite(folder: Path, name: str, member_id: str, role: Role | None, groups: str | None) -> None:
    """Add NAME, by default as a marker, and print the link with which they choose a password."""
    invitee = rules.Invitee(name, member_id, role or "marker", groups_from(groups or ""))
    with opened(folder) as (home, *_):
        _print_link(home, rules.invite(home, invitee))


@click.command()
@folder_argument
@click.argument("member")
def link(folder: Path, member: str) -> None:
    """Print a new link, for a member who lost theirs or forgot their password."""
    with opened(folder) as (home, *_):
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
    with opened(folder) as found:
        chosen = None if groups is None else groups_from(groups)
        rules.change(found.home, rules.find_member(found.home, member), role, chosen)
        say(_staff_lines(found))


@click.command()
@folder_argument
@click.argument("member")
def remove(folder: Path, member: str) -> None:
    """End a member's sessions and sign-in. Their decisions stand, and others get their share."""
    with opened(folder) as (home, *_):
        rules.remove(home, found := rules.find_member(home, member))
    say([tell("staff.removed", who=printable(label(found)))])


@click.command()
@folder_argument
@click.option("--by", "method", type=click.Choice(get_args(Method)), default="evenly")
@click.option("--among", metavar="MEMBER", multiple=True, help="[default: every marker]")
@click.option("--groups", metavar="FILE", type=PATH, help="Students and their group, as a table.")
def share(folder: Path, method: Method, among: tuple[str, ...], groups: Path | None) -> None:
    """Share the work out, evenly or by group. What a marker has begun stays with them."""
    with opened(folder) as found:
        markers = tuple(rules.find_member(found.home, member).id for member in among)
        for lab in found.labs.values():
            with lab.book.transaction():
                if groups:
                    keep_group_list(lab.book, file_content(groups), str(groups))
                sharing.share_out(lab, Plan("group" if groups else method, markers))
        say(_lab_lines(found))


@click.command()
@folder_argument
@click.argument("student")
@click.argument("member")
def give(folder: Path, student: str, member: str) -> None:
    """Put STUDENT, with their team, in a member's share."""
    with opened(folder) as found:
        marker = rules.find_member(found.home, member)
        if is_course_file(folder):  # each lab may know them by another id
            person = found.home.find(student)
            people = [(lab, lab.book.find(lab.own_id(person.id))) for lab in found.labs.values()]
        else:
            people = [(lab, find_in_lab(lab.book, student)) for lab in found.labs.values()]
        for lab, person in people:
            sharing.give(lab, person.id, marker)
        say(_lab_lines(found))


@click.command("list")
@folder_argument
def list_staff(folder: Path) -> None:
    """List the staff, each share's progress, and the items on which markers differ."""
    with opened(folder) as found:
        say(_staff_lines(found, with_averages=True))


for _command in (invite, link, list_staff, change, remove, share, give):
    staff.add_command(in_staff_language(_command))


def _print_link(home: Gradebook, invitation: rules.Invitation) -> None:
    address = rules.server_address(home)
    name, days = printable(invitation.member.name), rules.INVITATION_DAYS
    say([tell("staff.send-link", name=name, days=days), invitation.link(address)])
    if not address:
        say([tell("staff.no-address")])


def _staff_lines(found: Opened, *, with_averages: bool = False) -> list[str]:
    lines = []
    for member in rules.active_members(found.home):
        facts = [tell(f"staff.roles.{member.role}"), ", ".join(member.groups)]
        facts.append("" if member.has_joined else tell("staff.invited"))
        lines.append(printable(" · ".join(filter(None, [label(member), *facts]))))
    if not lines:
        return [tell("staff.nobody-yet")]
    return [*lines, "", *_lab_lines(found, with_averages=with_averages)]


def _lab_lines(found: Opened, *, with_averages: bool = False) -> Iterator[str]:
    words = Wording(staff_language())
    for id, lab in found.labs.items():
        plan = sharing.plan_of(lab.book, rules.active_members(lab.home))
        how = words(f"staff.plan.{(plan.method or 'by-hand') if plan else 'none'}")
        yield f"{id} · {how}" if id else how
        for row in sharing.progress(lab, found.marked(id)):
            name = printable(row.marker.name) if row.marker else words("staff.nobody")
            counts = {"final": row.final, "all": row.handed_in, "requests": row.requests}
            yield "  " + words("staff.progress-line", name=name, **counts)
        if with_averages:
            yield from (f"  {words(said)}" for said in _differences(lab.book))


def _differences(book: Gradebook) -> Iterator[Message]:
    marked = sorted({student for student, _ in deciders(book)})
    grades = {grade.student.id: in_brief(grade) for grade in book.grades(marked)}
    for item in averages(book, grades):
        for name, average in item.by_marker.items():
            if average.gap is not None:
                yield msg(
                    "staff.differs",
                    item=item.subject.id,
                    name=printable(name),
                    mean=round(average.mean, 2),
                    others=round(average.mean - average.gap, 2),
                    most=item.max_points,
                )
