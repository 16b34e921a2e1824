"""What grade files have in common. Each LMS's `grade_file.py` gives a `GRADE_FILE`."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from grader import systems
from grader.delivery.export.placing import Placed
from grader.intake.roster import Person, Roster
from grader.intake.tables import Row, Table, squashed
from grader.messages import Message, msg
from grader.outputs.table import inert
from grader.results import Submission

NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
THOUSANDS = re.compile(r"(?<=[0-9])(\s|,(?=.*\.)|\.(?=.*,))(?=[0-9]{3})")
"""A space, or the first of two different filled."""


class GradeColumn(Struct, frozen=True):
    """Where one assignment's grades go."""

    at: int
    title: str
    maximum: Decimal | None
    """None when it is not graded in points."""
    short_title: str = ""
    """Without the id that the LMS has added."""
    decimals: int = 2
    """To which the LMS has rounded the grades that it shows."""

    def is_one_of(self, titles: Iterable[str]) -> bool:
        own = {squashed(self.title), squashed(self.short_title)} - {""}
        return not own.isdisjoint(map(squashed, titles))


class FilledRow(Struct, frozen=True):
    person: Person
    row: Row
    points: str


class GradeFile(Struct, frozen=True, kw_only=True):
    """How one LMS's grade file is filled in."""

    how_to_get: Message
    """Where the instructor finds it."""
    columns: Callable[[Table], list[GradeColumn]]
    fill: Callable[[Table, GradeColumn, Sequence[FilledRow]], tuple[str, bytes]]
    """Gives the file's extension and content. It has no row but those given."""
    steps: Callable[[Roster, str, str], list[str]]
    """How to import it, given its name and the feedback archive's, which may be empty."""
    is_for_one_assignment: bool = False
    """Its people show which assignment it is for, so its column's title need not."""
    awaiting: tuple[str, ...] = ()
    """What stands in place of a grade for work that is not graded yet, squashed."""
    closed: Callable[[Table, GradeColumn, Row], str | None] = lambda *_: None
    """Why a row must get no grade."""
    if_outdated: Message = msg("export.may-overwrite")
    """What importing it does to grades that have changed in the LMS since it was saved."""
    page_name: Callable[[Roster, Person, Submission], tuple[str, bool] | None] = lambda *_: None
    """A page's name in the feedback archive, and whether the whole team will receive it."""
    remarks: Callable[[Sequence[Placed]], list[str]] = lambda _: []
    """Lines to print about those who are exported."""
    grade_apart: Message | None = None
    """Where an import gives a whole group one grade: what to do first when its members' differ."""


def grade_files() -> dict[str, GradeFile]:
    return {name: module.GRADE_FILE for name, module in systems.modules("grade_file").items()}


def number_in(text: str) -> Decimal | None:
    text = THOUSANDS.sub("", text)
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def maximum_in(text: str) -> Decimal | None:
    """From a heading, where decimals end in no zero: `1,000` is a thousand. `1,125` is unclear."""
    if re.fullmatch("[0-9]+,[0-9]{3}", text):
        return number_in(text.replace(",", "")) if text.endswith("0") else None
    return number_in(text)


def with_points(column: GradeColumn, entry: FilledRow) -> list[str]:
    cells = list(entry.row.cells)
    cells[column.at] = entry.points
    return cells


def as_csv(
    table: Table,
    kept: Sequence[int],
    rows: Iterable[Sequence[str]],
    *,
    separator: str = ",",
    quote_all: bool = False,
) -> str:
    """Only the `kept` columns: an LMS would take any other's cells for changes."""
    keys = set(table.columns("id", "login"))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerow(table.header[at] for at in kept)
    # The LMS finds the student by the keys, which must stay as they are.
    writer.writerows([row[at] if at in keys else inert(row[at]) for at in kept] for row in rows)
    return text.getvalue()
