"""Writes grades.xlsx: the grades, columns to type in, and a hidden note of what each cell held.

That note lets `readback` tell what a person typed from what is merely out of date.
"""

import io
import re
import secrets
import unicodedata
from collections.abc import Sequence

import msgspec

from grader.gradebook import Gradebook
from grader.outputs.files import stamp_of
from grader.outputs.table import COMMENT, MANUAL, REASON, Cell, Row, headings, part_heading
from grader.results import Record, Rubric
from grader.scoring import part_maxima

SHEET = "grades.xlsx"
NOTE = "as written"
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
CELL_LENGTH = 32_000
WIDTHS = {"student": 18, "name": 26, "needs_review": 36, COMMENT: 48, REASON: 28}
LAST_EDITION = "sheet-edition"
"""The name under which the gradebook keeps the id of the edition written last."""


class Edition(Record, frozen=True):
    """One writing of the sheet."""

    book: str
    id: str
    maxima: dict[str, float]
    """By part. The total's name is empty."""


class Written(Record, frozen=True):
    student: str
    attempt: int | None
    cells: dict[str, str]
    """Heading → `gist`, for cells that were not empty."""


def new_edition(book: Gradebook) -> Edition:
    maxima = part_maxima(book.rubric.settings)
    identity = stamp_of("sheet", book.secret)
    return Edition(identity, secrets.token_hex(8), maxima | {"": sum(maxima.values())})


def manual_heading(part: str) -> str:
    return MANUAL + (part_heading(part) or "total")


def unescape(text: str) -> str:
    """Spreadsheets write a control character as `_x000D_`, which openpyxl leaves as it is."""
    return re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda match: chr(int(match[1], 16)), text)


def storable(text: str) -> str:
    return NOT_IN_XML.sub("", unescape(text))[:CELL_LENGTH]


def gist(cell: object) -> str:
    """Equal for values that differ only by what saving in a spreadsheet does to them."""
    if isinstance(cell, int | float):
        return f"{cell:.4f}"
    words = storable(unicodedata.normalize("NFKC", str(cell or ""))).split()
    return stamp_of(words)[:12] if words else ""


def as_xlsx(rubric: Rubric, edition: Edition, rows: Sequence[Row]) -> bytes:
    # Not openpyxl, which reads the sheet back: importing it takes longer than all the writing.
    from xlsxwriter import Workbook

    computed = headings(rubric)
    titles = [*computed, *map(manual_heading, edition.maxima), COMMENT, REASON]
    content = io.BytesIO()
    workbook = Workbook(content, {"in_memory": True})
    sheet, note = workbook.add_worksheet("grades"), workbook.add_worksheet(NOTE)
    note.very_hidden()
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(rows), len(titles) - 1)
    as_text = workbook.add_format({"num_format": "@"})
    for column, title in enumerate(titles):
        colour = "#E7E6E6" if column < len(computed) else "#FFF2CC"
        style = workbook.add_format({"num_format": "@", "bold": True, "bg_color": colour})
        # A comment such as "- too short" would be taken for a formula in a cell of no format.
        typed_text = as_text if title in (COMMENT, REASON) else None
        sheet.set_column(column, column, WIDTHS.get(title, len(title) + 5), typed_text)
        sheet.write_string(0, column, storable(title), style)

    note.write_string(0, 0, msgspec.json.encode(edition).decode())
    for line, row in enumerate(rows, 1):
        marks = (round(row.marks[p], 4) if p in row.marks else None for p in edition.maxima)
        cells: list[Cell] = [*row.cells, *marks, row.comment]
        for column, cell in enumerate(cells):
            if isinstance(cell, int | float):
                sheet.write_number(line, column, cell)
            elif cell:
                sheet.write_string(line, column, storable(cell), as_text)
        gists = {title: g for title, c in zip(titles, cells, strict=False) if (g := gist(c))}
        written = Written(row.student, row.attempt, gists)
        note.write_string(line, 0, msgspec.json.encode(written).decode())
    workbook.close()
    return content.getvalue()
