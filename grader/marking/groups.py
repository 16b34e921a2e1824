"""Which tutorial group each student is in, from the lists that the gradebook keeps."""

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.intake.matching import Directory
from grader.intake.roster import Person, is_no_team, read_roster
from grader.messages import msg

OWN_LIST = "marking groups"
LISTS = ("roster", "groups", OWN_LIST)
"""The stored files that may have a column of groups. A later one has the last word."""


def groups_from(text: str) -> list[str]:
    """Read names of groups, as staff type them between commas or semicolons."""
    return [name.strip() for name in text.replace(";", ",").split(",") if name.strip()]


def keep_group_list(book: Gradebook, content: bytes, source: str) -> None:
    """Keep a table of students and their groups. One without a column of groups is refused."""
    if not _listed(content, source):
        raise UserError(msg("staff.no-group-column", source=source))
    book.put_blob(OWN_LIST, content)


def student_groups(book: Gradebook) -> dict[str, str]:
    """The name of each student's group, for those who have one."""
    found, people = {}, book.people()
    for name in LISTS:
        try:
            listed = _listed(book.blob(name) or b"", name)
        except UserError:  # none is stored, or it lists teams and not people
            continue
        directory = Directory(listed, name)
        for person in people:
            fits = directory.with_key(person.id) or directory.with_name(person.name or person.id)
            if len(fits) == 1:
                found[person.id] = fits[0].group
    return found


def _listed(content: bytes, source: str) -> list[Person]:
    """Those who have a group. Beside a column of teams, a roster gives the team as the group."""
    roster = read_roster(content, source)
    people = []
    for person in roster.people:
        group = roster.table.cell(person.row, "group") if person.row else ""
        if not is_no_team(group):
            people.append(Person(person.id, person.name, person.keys, group))
    return people
