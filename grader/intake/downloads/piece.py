"""What the name of one file in a download says."""

from datetime import datetime

from msgspec import Struct

from grader.results import Origin


class Piece(Struct, frozen=True):
    student: str
    name: str
    file: str
    """The student's own name for it. Empty for a folder, or for a file that the LMS wrote."""
    origin: Origin = Origin()
    time: datetime | None = None
    """Of the attempt, where a download holds several. It is in the instructor's time zone."""
    late: bool = False
