"""Brightspace's download: `20417-88123 - Zoé Lefèvre - Mar 12, 2024 205 PM/tp.py`."""

import re

from grader.intake.dates import parse_date
from grader.intake.downloads import DownloadFormat, Piece
from grader.results import Origin

# A name may hold ` - ` and a file name anything, so the date is what separates them.
NAME = re.compile(
    r"(?P<prefix>(?P<user>[0-9]+)-[0-9]+ ?- (?P<name>[^/]*?) ?- "
    r"(?P<date>(?:(?! - )[^/]){0,24}(19|20)[0-9]{2}(?:(?! - )[^/]){3,24}))"
    r"(/| - )(?P<file>.*)"
)


def parse(path: str) -> Piece | None:
    found = NAME.fullmatch(path)
    if not found:
        return None
    origin = Origin(number=found["user"], name=found["name"], prefix=found["prefix"])
    return Piece(found["user"], found["name"], found["file"], origin, parse_date(found["date"]))


DOWNLOAD = DownloadFormat(parse=parse, rank=1, groups="own number")
