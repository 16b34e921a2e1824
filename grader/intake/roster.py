"""The people of a class list, or of an LMS's own grade file.

Each LMS's `roster.py` says how its file lists people, as a `RosterFormat` called `ROSTER`.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache

from msgspec import Struct

from grader import systems
from grader.errors import UserError
from grader.intake.entry import Entry
from grader.intake.tables import Row, Table, read_table, squashed
from grader.messages import Message, msg

# What an LMS and people write for someone who has no team.
NO_TEAM = re.compile(
    r"|none|na|aucune?|solo|seule?|alone|nogroup|defaultgroup|groupepardefaut"
    r"|monome|individual|individuel(le)?|no(team|partner)|(sans|pasde)(binome|equipe|groupe)"
    r"|.*(anygroup|morethanonegroup|aucungroupe|plusieursgroupes|plusdungroupe)"
)
TOTAL = re.compile(r"totals?[0-9]*|totaux|moyenne|average")


def is_no_team(text: str) -> bool:
    return NO_TEAM.fullmatch(squashed(text)) is not None


class Person(Struct, frozen=True):
    id: str
    name: str = ""
    keys: tuple[str, ...] = ()
    """Their other ids: a login, an address, a student number."""
    group: str = ""
    row: Row | None = None
    is_test: bool = False
    """An account with which staff try the course. It may hand in, but is never missing."""
    submitted: bool | None = None
    """This and what follows come only from a grade file that has the state of each submission."""
    draft: bool = False
    late: bool = False
    time: datetime | None = None
    due: datetime | None = None

    @property
    def team(self) -> str:
        return "" if is_no_team(self.group) else self.group


class RosterFormat(Struct, frozen=True, kw_only=True):
    """How one LMS's grade file lists people."""

    recognises: Callable[[Table], bool]
    person: Callable[[Table, Row], Person | None]
    """Reads one row. None if it is nobody's."""
    rank: int = 0
    """Formats are tried from the lowest."""
    has_download_numbers: bool = False
    """Its ids are the LMS's own numbers, as in its download, and never a folder's name."""
    groups_are_teams: bool = False
    """Its groups are those that hand in together, whatever their size."""
    of_two_assignments: Callable[[str, str], bool] | None = None
    """Whether the names of a download and of this file show two different assignments."""
    give_to_owners: "Callable[[list[Entry], Roster], list[Entry]] | None" = None
    """Names the authors of a download whose own names are not enough to find them."""
    if_foreign: Message = msg("input.check-the-list")
    """What to do when it does not list those who handed in."""


class Roster(Struct, frozen=True):
    lms: str | None
    """Whose grade file it is. None for a plain list."""
    people: tuple[Person, ...]
    table: Table
    format: RosterFormat


@cache
def keeps_grades(lms: str | None) -> bool:
    """Whether grades go back to this system. One that only collects work is used beside an LMS."""
    return lms in systems.having("grade_file")


def read_roster(data: bytes, source: str) -> Roster:
    table = read_table(data, source)
    if not table.columns("id", "login", "email", "student", "name", "last"):
        raise UserError(msg("input.no-student-column", source=source))
    lms, form = _format_of(table)
    people: dict[str, Person] = {}
    for row in table.rows:
        if person := form.person(table, row):
            first = people.setdefault(person.id, person)
            if first.row and first.row.cells != row.cells:
                raise UserError(
                    msg(
                        "input.listed-twice",
                        source=source,
                        first=first.row.line,
                        second=row.line,
                        id=person.id,
                    )
                )
    if not people:
        raise UserError(msg("input.no-student", source=source))
    return Roster(lms, tuple(people.values()), table, form)


def _format_of(table: Table) -> tuple[str | None, RosterFormat]:
    formats = {name: module.ROSTER for name, module in systems.modules("roster").items()}
    for name, form in sorted(formats.items(), key=lambda item: item[1].rank):
        if form.recognises(table):
            return name, form
    return None, RosterFormat(recognises=bool, person=typed_person)


def typed_person(table: Table, row: Row) -> Person | None:
    """The person on a row of a list that someone typed, where a name may stand for the id."""
    person = person_in(table, row, table.columns("id", "login", "email"), needs_id=False)
    # Two stray quotes make one cell of the rows between them.
    read = table.columns(
        "id", "login", "email", "student", "name", "first", "last", "group", "team"
    )
    if any(table.separator in row.cells[at].partition("\n")[2] for at in read):
        raise UserError(msg("input.open-quote-above", source=table.source, line=row.line))
    return person


def person_in(
    table: Table, row: Row, ids: Sequence[int], *, needs_id: bool = True
) -> Person | None:
    """The person on a row, whose id is the first that the columns `ids` hold.

    None for a row that is nobody's, such as a total.
    """
    name = table.cell(row, "name")
    first, last = table.cell(row, "first"), table.cell(row, "last")
    if first:
        name = f"{first} {last or name}".strip()
    keys = [as_id(row.cells[at]) for at in ids]
    # A column `student` holds the ids beside a column of names, and the names beside one of ids.
    if student := table.cell(row, "student"):
        if table.columns("id", "login") and not (name or last):
            name = student
        else:
            keys.insert(0, as_id(student))
    name = " ".join((name or last).split())
    group = table.cell(row, *table.team_meanings)
    keys = [key for key in keys if squashed(key)]
    if not keys and (needs_id or not name):
        return None
    if TOTAL.fullmatch(squashed(next(filter(None, row.cells)))):
        return None
    return Person(keys[0] if keys else name, name, tuple(keys[1:]), group, row)


def as_id(cell: str) -> str:
    """A cell as an id: without a `#` or `'` in front, and what a spreadsheet adds to a number."""
    return re.sub(r"(?<=[0-9])[.,]0+\Z", "", cell) if cell[:1].isdigit() else cell.lstrip("#'")
