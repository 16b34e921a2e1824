"""Moodle's "Download all submissions": `Zoé Lefèvre_4821_assignsubmission_file/tp.py`."""

import re

from grader.intake.downloads.piece import Piece
from grader.results import Origin

DEFAULT_GROUP = "default-group"
"""Stands for the number that the folder of students without a group does not have."""

# Moodle turns each `_` of a name into a space, so the first one ends the name.
NAME = re.compile(
    r"(?P<prefix>(?P<name>[^/]*?)(_(?P<number>[0-9]+))?)_assignsubmission_(?P<plugin>[a-z0-9]+)"
    r"(_?/|_)(?P<file>.*)"
)


# `<course>-<assignment>-<module id>.zip`. The worksheet's name has one more word in front.
DOWNLOAD = re.compile(r"(?P<course>[^-]+)-.+-(?P<module>[0-9]+)( ?\([0-9]+\))?(\.zip|\.csv)?")


def of_two_assignments(download: str, worksheet: str) -> bool:
    """As far as the two files' names tell, if they are still those that Moodle gave."""
    ours, theirs = DOWNLOAD.fullmatch(download), DOWNLOAD.fullmatch(worksheet.partition("-")[2])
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
    number = found["number"] or DEFAULT_GROUP
    origin = Origin(number=number, name=found["name"], prefix=found["prefix"])
    return Piece(number, found["name"], found["file"], origin)
