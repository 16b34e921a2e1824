"""How grades.xlsx is laid out: its headings, and a hidden note of what each cell was written with.

That note tells what a person typed from what is merely out of date.
"""

import re
import secrets
import unicodedata

from grader.gradebook import Gradebook
from grader.results import Record
from grader.scoring import part_maxima
from grader.support.stamps import stamp_of

COMMENT, REASON, MANUAL = "comment", "reason", "manual_"
OWN_HEADINGS = ("student", "name", "score", "max_score", "needs_review", "total", COMMENT, REASON)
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
    partners: tuple[str, ...] | None = None
    """Their ids. None in a sheet of version 0.1.0."""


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


def part_heading(part: str) -> str:
    return f"part_{part}" if part in OWN_HEADINGS or part.startswith(MANUAL) else part
