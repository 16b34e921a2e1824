"""What the four systems' grade files have in common."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct

from grader.delivery.export.placing import Placed
from grader.errors import UserError
from grader.intake.roster import Person, Roster
from grader.intake.tables import Row, Table, squashed
from grader.outputs.table import inert
from grader.results import Submission
from grader.support.text import fold

NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
THOUSANDS = re.compile(r"(?<=[0-9])(\s|,(?=.*\.)|\.(?=.*,))(?=[0-9]{3})")
"""A space, or the first of two different marks."""


class Column(Struct, frozen=True):
    """Where one assignment's grades go."""

    at: int
    title: str
    maximum: Decimal | None
    """None when it is not graded in points."""
    short_title: str = ""
    """Without the id that the LMS has added."""

    def is_one_of(self, titles: Iterable[str]) -> bool:
        own = {squashed(self.title), squashed(self.short_title)} - {""}
        return not own.isdisjoint(map(squashed, titles))


class Mark(Struct, frozen=True):
    person: Person
    row: Row
    points: str


class System(Struct, frozen=True):
    title: str
    how_to_get: str
    """Where the instructor finds the grade file."""
    columns: Callable[[Table], list[Column]]
    fill: Callable[[Table, Column, Sequence[Mark]], tuple[str, bytes]]
    """Gives the file's extension and content. It has no row but those of the marks."""
    steps: Callable[[Roster, str, str], list[str]]
    """From the grade file's name and the feedback archive's, which may be empty."""
    locked: Callable[[Table, Column, Row], bool] = lambda *_: False
    page_name: Callable[[Roster, Person, Submission], tuple[str, bool] | None] = lambda *_: None
    """A page's name in the feedback archive, and whether the whole team will receive it."""
    remarks: Callable[[Sequence[Placed]], list[str]] = lambda _: []
    """Lines to print about those who are exported."""
    grade_apart: str = ""
    """Where an import gives a whole group one grade: what to do first when its members' differ."""


def number_in(text: str) -> Decimal | None:
    text = THOUSANDS.sub("", text)
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def maximum_in(text: str) -> Decimal | None:
    """From a heading, where decimals end in no zero: `1,000` is a thousand. `1,125` is unclear."""
    if re.fullmatch("[0-9]+,[0-9]{3}", text):
        return number_in(text.replace(",", "")) if text.endswith("0") else None
    return number_in(text)


def scaled(score: float, out_of: float, maximum: Decimal, step: float) -> str:
    """With a dot, which every system reads in every language, and never above the maximum."""
    share = Decimal(repr(score)) / Decimal(repr(out_of)) if out_of else Decimal(0)
    size = Decimal(repr(step))
    # Scores carry six decimals: 15.4999995 stands for a half.
    steps = (share * maximum / size).quantize(Decimal("1e-4")).to_integral_value(ROUND_HALF_UP)
    points = maximum if share >= 1 else max(Decimal(0), min(maximum, steps * size))
    return f"{points.normalize():f}"


def choose_column(columns: list[Column], source: str, asked: str, titles: list[str]) -> Column:
    """The one that was asked for, else the only one, else the only one with a known title."""
    if not asked and len(columns) == 1:
        return columns[0]
    fitting = [column for column in columns if column.is_one_of([asked] if asked else titles)]
    if asked and not fitting:
        fitting = [c for c in columns if _words(asked) in _words(c.short_title or c.title)]
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(f"'{column.title}'" for column in fitting or columns)
    raise UserError(f"which column of {source} is this assignment's? Give --column: {choices}.")


def _words(title: str) -> str:
    """Each between spaces, so that `Lab 1` is not found in `Lab 10`."""
    return " ".join(["", *re.findall(r"[^\W\d_]+|\d+", fold(title)), ""])


def with_points(column: Column, mark: Mark) -> list[str]:
    cells = list(mark.row.cells)
    cells[column.at] = mark.points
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
