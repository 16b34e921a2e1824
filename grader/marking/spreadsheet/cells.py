"""Parses grades.xlsx as a person has saved it: sorted, retitled, or with columns of their own."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from grader.errors import UserError
from grader.marking.deciding import checked_maximum
from grader.marking.spreadsheet.layout import NOTE, SHEET, Edition, Written, unescape
from grader.marking.typed import points_from
from grader.messages import Message, msg, tell
from grader.results import Record
from grader.scoring import SetPoints
from grader.support.text import fold

MAX_UNPACKED = 200 * 2**20
MAX_ROWS = 2**20
TEXT_RESULTS = ("s", "str")
"""The types of a formula's saved text, which may be blank. A result never saved has neither."""


class Typed(Record, frozen=True):
    address: str
    value: Any
    number_format: str = ""
    no_result: Message | None = None
    """Why a formula has no result. `value` is then the formula itself."""


class Saved(Record, frozen=True):
    edition: Edition | None
    """None when a program has dropped the hidden note."""
    written: dict[str, Written]
    rows: list[dict[str, Typed]]
    """By `key_of` the heading. A column that was deleted has no cells."""
    extras: bool
    """Whether there is anything besides the table: a title, another sheet, a cell's note."""


def key_of(heading: object) -> str:
    return re.sub(r"[\s_]+", "_", fold(str(heading or "")).strip())


def parse(content: bytes) -> Saved:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED:
            raise ValueError(tell("spreadsheet.unpacks-too-large", mb=MAX_UNPACKED >> 20))
        sheets = _sheets(content)
    # openpyxl lets through whatever its zip and XML readers raise.
    except Exception as error:
        raise UserError(msg("spreadsheet.unreadable", sheet=SHEET, error=str(error))) from None
    edition, written = _note(sheets.pop(NOTE, []))
    decorated = any(re.search("comments|media/|charts/", member.filename) for member in members)
    for name in sorted(sheets, key=lambda name: name != "grades"):
        for place, row in enumerate(sheets[name]):
            keys = {column: key_of(cell.value) for column, cell in row.items()}
            if "student" in keys.values() and len(keys) > 1:
                body = sheets[name][place + 1 :]
                extras = decorated or place > 0 or sum(map(bool, sheets.values())) > 1
                extras |= any(column not in keys for row in body for column in row)
                return Saved(edition, written, list(_by_heading(keys, body)), extras)
    raise UserError(msg("spreadsheet.no-student-column", sheet=SHEET))


def points_in(cell: Typed, most: float) -> float | None:
    """The points in a cell, or None if it is empty. What cannot be points is refused."""
    value = cell.value
    if value is None:
        return None
    if cell.no_result:
        raise UserError(cell.no_result)
    if isinstance(value, datetime):
        points = _points_taken_for_a_date(value, cell.number_format, most)
    elif isinstance(value, bool) or not isinstance(value, int | float):
        points = points_from(str(value), most)
    elif "%" in cell.number_format:
        raise UserError(msg("spreadsheet.percentage"))
    else:
        points = float(value)
    checked_maximum(SetPoints(points), most)
    return points


def _points_taken_for_a_date(date: datetime, number_format: str, most: float) -> float:
    """A spreadsheet makes a date of `12/15`: 15 December, or December 2015 where days go first.

    The piece that is the maximum shows which piece is the points.
    """
    readings = {date.month} if most == date.day else set()
    if (most, date.day) == (date.year % 100, 1) and "d" not in number_format.lower():
        readings.add(date.month)
    # In some languages `2.5` becomes 2 May, and is then shown with no slash.
    if most == date.month and (most > 9 or "/" in number_format):
        readings.add(date.day)
    if len(readings) != 1:
        raise UserError(msg("spreadsheet.became-a-date", date=f"{date:%Y-%m-%d}", most=f"{most:g}"))
    return float(*readings)


def _by_heading(keys: dict[str, str], body: list[dict[str, Typed]]) -> Iterator[dict[str, Typed]]:
    seen: dict[str, str] = {}
    for column, key in keys.items():
        if seen.setdefault(key, column) != column:
            raise UserError(
                msg(
                    "spreadsheet.heading-twice",
                    sheet=SHEET,
                    heading=key,
                    first=seen[key],
                    second=column,
                )
            )
    for row in body:
        line = _split(next(iter(row.values())).address)[1]
        yield {key: row.get(column) or Typed(column + line, None) for column, key in keys.items()}


def _split(address: str) -> tuple[str, str]:
    column = address.rstrip("0123456789")
    return column, address[len(column) :]


def _sheets(content: bytes) -> dict[str, list[dict[str, Typed]]]:
    """For each sheet, its rows that are not empty, as column letter → cell."""
    cells = {(sheet, cell.coordinate): cell for sheet, cell in _cells(content, results=False)}
    has_formulas = any(cell.data_type == "f" for cell in cells.values())
    saved = _cells(content, results=True) if has_formulas else ()
    results = {(sheet, cell.coordinate): cell for sheet, cell in saved}
    sheets: dict[str, dict[str, dict[str, Typed]]] = {}
    for (sheet, address), typed in cells.items():
        # A formula counts for its result. One that has none, or an error, stays as typed.
        cell, no_result = results.get((sheet, address), typed), None
        if cell.data_type == "f":
            no_result = msg("spreadsheet.formula-not-computed")
        elif cell.data_type == "e" and typed.data_type == "f":
            cell, no_result = typed, msg("spreadsheet.formula-error", error=str(cell.value))
        if _is_filled(cell):
            column, line = _split(address)
            row = sheets.setdefault(sheet, {}).setdefault(line, {})
            value = unescape(cell.value) if isinstance(cell.value, str) else cell.value
            row[column] = Typed(address, value, cell.number_format, no_result)
    return {sheet: list(rows.values()) for sheet, rows in sheets.items()}


def _cells(content: bytes, *, results: bool) -> Iterator[tuple[str, Any]]:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about features that we do not read
        workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=results)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()
            for line, row in enumerate(sheet.iter_rows()):
                if line > MAX_ROWS:
                    raise ValueError(tell("spreadsheet.too-many-rows"))
                for cell in row:
                    if _is_filled(cell) or cell.data_type in TEXT_RESULTS:
                        yield sheet.title, cell


def _is_filled(cell: Any) -> bool:
    return cell.value is not None and bool(str(cell.value).strip())


def _note(rows: list[dict[str, Typed]]) -> tuple[Edition | None, dict[str, Written]]:
    try:
        first, *others = (str(row["A"].value) for row in rows)
        written = (msgspec.json.decode(text, type=Written) for text in others)
        return msgspec.json.decode(first, type=Edition), {row.student: row for row in written}
    except (KeyError, ValueError, msgspec.DecodeError):
        return None, {}
