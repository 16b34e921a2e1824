"""Writes grades.xlsx: the grades, columns to type in, and a hidden note of what each cell held.

That note lets `readback` tell what a person typed from what is merely out of date.
"""

import io
import re
import secrets
import unicodedata
from collections.abc import Sequence
from typing import Any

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
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    computed = headings(rubric)
    titles = [*computed, *map(manual_heading, edition.maxima), COMMENT, REASON]
    workbook = Workbook(write_only=True)
    sheet, note = workbook.create_sheet("grades"), workbook.create_sheet(NOTE)
    note.sheet_state = "veryHidden"
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(titles))}{len(rows) + 1}"
    wide = {"student": 18, "name": 26, "needs_review": 36, COMMENT: 48, REASON: 28}
    for column, title in enumerate(titles, 1):
        sheet.column_dimensions[get_column_letter(column)].width = wide.get(title, len(title) + 5)

    def text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, storable(value))
        cell.data_type = "s"  # openpyxl would make a formula of `=1+1`
        cell.number_format = "@"
        return cell

    header = [text(title) for title in titles]
    for column, cell in enumerate(header):
        cell.font = Font(bold=True)
        cell.fill = PatternFill("solid", fgColor="E7E6E6" if column < len(computed) else "FFF2CC")
    sheet.append(header)
    note.append([msgspec.json.encode(edition).decode()])
    for row in rows:
        marks = (round(row.marks[p], 4) if p in row.marks else None for p in edition.maxima)
        cells: list[Cell] = [*row.cells, *marks, row.comment]
        sheet.append([(text(c) if c else None) if isinstance(c, str) else c for c in cells])
        gists = {title: g for title, c in zip(titles, cells, strict=False) if (g := gist(c))}
        note.append([msgspec.json.encode(Written(row.student, row.attempt, gists)).decode()])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()
