"""Moodle's "Download all submissions": `Zoé Lefèvre_4821_assignsubmission_file/tp.py`."""

import re

from msgspec.structs import replace

from grader.errors import UserError
from grader.intake.downloads import DownloadFormat, Piece, Pieces
from grader.intake.listing import Listing
from grader.intake.unclaimed import UNCLAIMED
from grader.messages import msg
from grader.results import Origin

# Moodle turns each `_` of a name into a space, so the first one ends the name.
NAME = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)(_(?P<number>[0-9]+))?)_assignsubmission_(?P<plugin>[a-z0-9]+)"
    r"(_?/|_)(?P<file>.*)"
)
# From 4.1 the folder of the students with no group has no number. Before, each had a copy.
DEFAULT_GROUP_COPY = re.compile("(Default group|Groupe par défaut)-")
# `<course>-<assignment>-<module id>.zip`. The worksheet's name has one more word in front.
FILE_NAME = re.compile(r"(?P<course>[^-]+)-.+-(?P<module>[0-9]+)( ?\([0-9]+\))?(\.zip|\.csv)?")


def of_two_assignments(download: str, worksheet: str) -> bool:
    """Whether these two files' names, if still Moodle's own, show two different assignments."""
    ours, theirs = FILE_NAME.fullmatch(download), FILE_NAME.fullmatch(worksheet.partition("-")[2])
    return bool(
        ours
        and theirs
        and ours["course"] == theirs["course"]
        and ours["module"] != theirs["module"]
    )


def parse(path: str) -> Piece | None:
    found = NAME.fullmatch(path)
    if not found:
        return None
    is_shared = not found["number"] or DEFAULT_GROUP_COPY.match(found["name"])
    number = UNCLAIMED if is_shared else found["number"]
    origin = Origin(number=number, name=found["name"], prefix=found["prefix"])
    return Piece(number, found["name"], found["file"], origin)


def identify(pieces: Pieces, listing: Listing, name: str) -> Pieces:
    """Notes the download's name, and keeps one folder for each number."""
    download = name if FILE_NAME.fullmatch(name) else None
    firsts: dict[str, Piece] = {}
    identified = {}
    for path, piece in pieces.items():
        first = firsts.setdefault(piece.student, piece)
        is_other = first.origin.prefix != piece.origin.prefix
        if is_other and not DEFAULT_GROUP_COPY.match(piece.name):
            raise UserError(
                msg(
                    "moodle.two-downloads",
                    first=first.name,
                    second=piece.name,
                    number=piece.student,
                )
            )
        origin = replace(first.origin, download=download)
        identified[path] = replace(first, file="" if is_other else piece.file, origin=origin)
    return identified


DOWNLOAD = DownloadFormat(parse=parse, identify=identify, groups="own number")
