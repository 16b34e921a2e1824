"""Writes grades.xlsx: the grades, columns to type in, and the hidden note of what each held."""

import io
from collections.abc import Sequence

import msgspec

from grader.marking.spreadsheet.layout import (
    COMMENT,
    NOTE,
    REASON,
    Edition,
    Written,
    gist,
    manual_heading,
    storable,
)
from grader.outputs.table import Cell, TableRow, headings
from grader.results import Rubric

WIDTHS = {"student": 18, "name": 26, "needs_review": 36, COMMENT: 48, REASON: 28}


def as_xlsx(rubric: Rubric, edition: Edition, rows: Sequence[TableRow]) -> bytes:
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
        written = Written(row.student, row.attempt, gists, row.partners)
        note.write_string(line, 0, msgspec.json.encode(written).decode())
    workbook.close()
    return content.getvalue()
