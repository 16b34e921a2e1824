"""The people of a class list, or of an LMS's own grade file."""

import re
from datetime import datetime

from msgspec import Struct

from grader.errors import UserError
from grader.intake.dates import parse_date
from grader.intake.tables import Row, Table, read_table, squashed
from grader.support.text import fold

PARTICIPANT = re.compile(r"participant\s*([0-9]+)", re.IGNORECASE)
BLACKBOARD_COLUMN = re.compile(r"\|[0-9]+\Z")
CANVAS_COLUMN = re.compile(r" \([0-9]+\)\Z")
# What Moodle and people write for someone who has no team.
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
    submitted: bool | None = None
    """This and what follows come from Moodle's worksheet only."""
    draft: bool = False
    late: bool = False
    time: datetime | None = None
    due: datetime | None = None

    @property
    def team(self) -> str:
        return "" if is_no_team(self.group) else self.group


class Roster(Struct, frozen=True):
    lms: str
    """Whose grade file it is. Empty for a plain list."""
    people: tuple[Person, ...]
    table: Table


def read_roster(data: bytes, source: str) -> Roster:
    table = read_table(data, source)
    if not table.columns("id", "login", "email", "student", "name", "last"):
        raise UserError(
            f"{source} has no column that names the students. "
            "Give it a row of headings, such as `id,name`, in English or French."
        )
    lms = _lms_of(table)
    people: dict[str, Person] = {}
    for row in table.rows:
        if person := person_in(table, row, lms):
            first = people.setdefault(person.id, person)
            if first.row and first.row.cells != row.cells:
                raise UserError(
                    f"{source}, lines {first.row.line} and {row.line}: both are {person.id}. "
                    "Keep one row for each student, and give namesakes an `id` column."
                )
    if not people:
        raise UserError(f"{source} lists no student under its headings.")
    return Roster(lms, tuple(people.values()), table)


def _lms_of(table: Table) -> str:
    if any(PARTICIPANT.fullmatch(table.cell(row, "id")) for row in table.rows):
        return "moodle"
    headings = [squashed(heading) for heading in table.header]
    if table.columns("end") or "orgdefinedid" in headings:
        return "brightspace"
    if table.columns("login") and any(map(BLACKBOARD_COLUMN.search, table.header)):
        return "blackboard"
    named = "student" in headings or "lastname" in headings
    # A plain list may have these three headings too, but none of the others.
    own = any(heading.startswith("sis") for heading in headings) or any(
        map(CANVAS_COLUMN.search, table.header)
    )
    return "canvas" if named and own and {"id", "section"} <= set(headings) else ""


def person_in(table: Table, row: Row, lms: str = "") -> Person | None:
    """None for a row that is nobody's, such as Canvas's `Points Possible` or a total."""
    name = table.cell(row, "name")
    first, last = table.cell(row, "first"), table.cell(row, "last")
    if first:
        name = f"{first} {last or name}".strip()
    order = ("login", "id", "email") if lms == "blackboard" else ("id", "login", "email")
    columns = table.columns(*order)
    if lms == "canvas":
        columns.sort(key=lambda at: squashed(table.header[at]) != "id")
    keys = [as_id(row.cells[at]) for at in columns]
    # A column `student` holds the ids beside a column of names, and the names beside one of ids.
    if student := table.cell(row, "student"):
        if table.columns("id", "login") and not (name or last):
            name = student
        else:
            keys.insert(0, as_id(student))
    name = " ".join((name or last).split())
    group = table.cell(row, *table.team_meanings)
    if lms == "moodle":
        found = next((found for key in keys if (found := PARTICIPANT.fullmatch(key))), None)
        return _participant(table, row, found[1], name, keys, group) if found else None
    if lms == "canvas" and not row.cells[columns[0]]:
        return None
    keys = [key for key in keys if squashed(key)]
    if not keys and (lms or not name):
        return None
    # Two stray quotes make one cell of the rows between them.
    read = (
        row.cells[at]
        for at in [*columns, *table.columns("student", "name", "first", "last", "group", "team")]
    )
    if not lms and any(table.separator in cell.partition("\n")[2] for cell in read):
        raise UserError(f"{table.source}, above line {row.line}: a quote is not closed. Remove it.")
    if TOTAL.fullmatch(squashed(next(filter(None, row.cells)))):
        return None
    return Person(keys[0] if keys else name, name, tuple(keys[1:]), group, row)


def as_id(cell: str) -> str:
    """Without Brightspace's `#`, and what a spreadsheet adds to a number."""
    return re.sub(r"(?<=[0-9])[.,]0+\Z", "", cell) if cell[:1].isdigit() else cell.lstrip("#'")


def _participant(
    table: Table, row: Row, number: str, name: str, keys: list[str], group: str
) -> Person:
    state, *marks = re.split(" [-–—] ", fold(table.cell(row, "status")))
    extensions = (parse_date(mark) for mark in marks if re.match("extension|prolongation", mark))
    draft = state.startswith(("draft", "brouillon"))
    submitted = draft or state.startswith(("submitted", "remis"))
    nothing = state.startswith(("no submission", "pas de", "aucun"))
    return Person(
        number,
        name,
        tuple(filter(None, keys)),
        group,
        row,
        submitted=True if submitted else False if nothing else None,
        draft=draft,
        late=submitted and any(re.search(r"\blate$|^en retard", mark) for mark in marks),
        time=_date(table, row, "submitted"),
        due=next(extensions, None) or _date(table, row, "due"),
    )


def _date(table: Table, row: Row, meaning: str) -> datetime | None:
    text = table.cell(row, meaning)
    date = parse_date(text)
    if date is None and any(map(str.isdigit, text)):
        raise UserError(
            f"{table.source}, line {row.line}: cannot tell which date '{text}' is. "
            "Give the worksheet as Moodle wrote it, in English or French."
        )
    return date
