"""Reads a list of people as an LMS, a spreadsheet or a person saves it."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader import systems
from grader.errors import UserError
from grader.intake.limits import MB
from grader.messages import msg, os_cause
from grader.support.text import decode, fold, is_readable

MAX_BYTES = 50 * MB
MAX_ROWS = 100_000
MAX_COLUMNS = 2_000
MAX_TITLE_ROWS = 30
MAX_START = 1 * MB
"""Where the headings are looked for."""
END = "end"
SEPARATORS = ",;\t|"

# What a column means → its headings, folded and without spaces or punctuation. Each LMS's
# `roster.py` may add `HEADINGS` of its own.
HEADINGS = {
    "id": (
        "identifier|identifiant|id|student(id|number|no)|userid|number|idnumber|rosteridentifier"
        "|(n|no|num|numero|id|code)d?e?l?(etudiante?|apogee)|matricule|numero|numerodidentification"
    ),
    "login": "username|login(id)?|nomd?utilisateur|user|netid",
    "email": "e?mail(address)?|courriel|adresse(de)?(courriel|e?mail)",
    "student": "students?|etudiante?s?|eleves?",
    "name": "name|(full|student)name|nomcomplet|nom(et)?prenom|prenom(et)?nom",
    "last": "lastname|surname|familyname|nom(defamille)?",
    "first": "firstname|givenname|prenom",
    "group": "group(name|number|no)?|(nom(du|de))?groupe",
    "team": "team(name|number|no)?|pair|((nom|n|no|numero)(d|du|de|del)?)?(equipe|binome|trinome)",
    "group-id": "(group|team)id",
    "member": "(members?|membres?|partner|partenaire)[0-9]?|(student|etudiante?|eleve|id)[0-9]",
    "section": "section",
}


class Row(Struct, frozen=True):
    line: int
    cells: tuple[str, ...]


class Table(Struct, frozen=True):
    source: str
    """The file's name, for messages."""
    header: tuple[str, ...]
    """Empty when no row looks like one."""
    rows: tuple[Row, ...]
    """None is empty or shorter than the header."""
    meanings: dict[str, list[int]]
    separator: str = ","
    utf16: bool = False

    def columns(self, *meanings: str) -> list[int]:
        return [at for meaning in meanings for at in self.meanings.get(meaning, ())]

    def cell(self, row: Row, *meanings: str) -> str:
        """The first that is filled, among the columns with these meanings."""
        return next((row.cells[at] for at in self.columns(*meanings) if row.cells[at]), "")

    @property
    def team_meanings(self) -> tuple[str, str]:
        """Beside a column of teams, one of groups holds tutorial groups."""
        return "team" if self.columns("team") else "group", "group-id"


def squashed(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def file_content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(msg("input.cannot-read-table", path=path, cause=os_cause(error))) from None


def read_table(data: bytes, source: str) -> Table:
    """The header is the first row with the most known headings, under any separator or sheet."""
    if len(data) > MAX_BYTES:
        raise UserError(msg("input.table-too-large", source=source, mb=MAX_BYTES // MB))
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise _not_a_table(source)
    if data.startswith(b"PK"):
        separator, rows = ",", max(_sheets(data, source), key=_fit)
    else:
        text = decode(data)
        if text and not is_readable(text):
            raise _not_a_table(source)
        separator = max(SEPARATORS, key=lambda s: _fit(_start(text, s)))
        # A quote that is never closed swallows this last line, as it does those before it.
        rows = _checked(_records(f"{text}\n{END}", separator), source)
        if not rows or rows.pop().cells != (END,):
            after = rows[-1].line if rows else 0
            raise UserError(msg("input.open-quote-after", source=source, after=after))
    if not rows:
        raise UserError(msg("input.empty-table", source=source))
    start = max(range(len(rows[:MAX_TITLE_ROWS])), key=lambda at: _known(rows[at]))
    header = rows[start].cells if _known(rows[start]) else ()
    body = [row for row in rows[start + bool(header) :] if row.cells != header]
    meanings = _meanings(header)
    for row in body:
        if header and len(row.cells) > len(header) and "member" not in meanings:
            raise UserError(
                msg(
                    "input.too-many-cells", source=source, line=row.line, separator=f"{separator!r}"
                )
            )
    padded = (Row(row.line, row.cells + ("",) * (len(header) - len(row.cells))) for row in body)
    utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return Table(source, header, tuple(padded), meanings, separator, utf16)


def _not_a_table(source: str) -> UserError:
    return UserError(msg("input.not-a-table", source=source))


@cache
def _headings() -> dict[str, str]:
    """Ours, and those of every LMS."""
    merged = dict(HEADINGS)
    for module in systems.modules("roster").values():
        for meaning, pattern in getattr(module, "HEADINGS", {}).items():
            merged[meaning] = f"{merged[meaning]}|{pattern}" if meaning in merged else pattern
    return merged


def _meanings(header: tuple[str, ...]) -> dict[str, list[int]]:
    keys = [squashed(heading[:60]) for heading in header[:MAX_COLUMNS]]
    return {
        meaning: columns
        for meaning, pattern in _headings().items()
        if (columns := [at for at, key in enumerate(keys) if re.fullmatch(pattern, key)])
    }


def _known(row: Row) -> int:
    """Two of a kind count at most, or a team of `student1,student2,student3` would win."""
    return len({at for columns in _meanings(row.cells).values() for at in columns[:2]})


def _fit(rows: list[Row]) -> tuple[int, int]:
    top = rows[:MAX_TITLE_ROWS]
    return max(map(_known, top), default=0), max((len(row.cells) for row in top), default=0)


def _row(line: int, cells: list[str]) -> Row:
    cells = [cell.strip().strip("\0\u200b\ufeff") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, tuple(cells))


def _records(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(2 * MAX_BYTES)  # a grade file may hold each student's online text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if (row := _row(reader.line_num, cells)).cells and not row.cells[0].startswith("```"):
            yield row


def _start(text: str, separator: str) -> list[Row]:
    return list(islice(_records(text[:MAX_START], separator), MAX_TITLE_ROWS))


def _checked(rows: Iterator[Row], source: str) -> list[Row]:
    listed = list(islice(rows, MAX_ROWS + 1))
    if len(listed) > MAX_ROWS:
        raise UserError(msg("input.too-many-rows", source=source, max_rows=MAX_ROWS))
    return listed


def _sheets(data: bytes, source: str) -> list[list[Row]]:
    import warnings
    import zipfile

    from openpyxl import load_workbook

    def text(value: object) -> str:
        whole = isinstance(value, float) and value.is_integer()
        return "" if value is None else f"{value:.0f}" if whole else str(value)

    try:
        if sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).filelist) > MAX_BYTES:
            raise UserError(msg("input.workbook-too-large", source=source, mb=MAX_BYTES // MB))
        sheets = []
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state wrong ones
                rows = (
                    _row(line, [text(value) for value in values[:MAX_COLUMNS]])
                    for line, values in enumerate(sheet.iter_rows(values_only=True), 1)
                )
                sheets.append(_checked((row for row in rows if row.cells), source))
    except UserError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file
        raise _not_a_table(source) from error
    return sheets or [[]]
