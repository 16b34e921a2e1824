"""Blackboard's download: `TP1_zlefevre_attempt_2024-03-12-14-05-33_tp.py`, with a receipt."""

import re
from contextlib import suppress

from msgspec.structs import replace

from grader.errors import GraderFault
from grader.intake.dates import parse_date
from grader.intake.downloads import DownloadFormat, Piece, Pieces
from grader.intake.listing import Listing
from grader.results import Origin
from grader.support.text import decode, shared_start

# The word before the date is `attempt` in the site's language.
NAME = re.compile(
    r"(?P<head>[^/]+?_[^/]+?)_[^\W\d_]+_(?P<date>[0-9]{4}(-[0-9]{2}){5})(\.txt|_(?P<file>.+))"
)
WHO = re.compile(r"[^:\n]+:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
MAX_RECEIPT = 1_000_000


def parse(path: str) -> Piece | None:
    """The student is still `title_username`: one name alone cannot tell where the title ends."""
    found = NAME.fullmatch(path)
    if not found:
        return None
    return Piece(found["head"], "", found["file"] or "", time=parse_date(found["date"]))


def identify(pieces: Pieces, listing: Listing, _name: str) -> Pieces:
    """Names and usernames come from the receipts. Without one, the title is what all share."""
    people: dict[str, tuple[str, str]] = {}
    for path, piece in pieces.items():
        receipt = listing[path]
        if not piece.file and receipt.open and receipt.size < MAX_RECEIPT:
            with suppress(GraderFault):
                found = WHO.match(decode(receipt.read()))
                if found and piece.student.endswith("_" + found["username"]):
                    people[piece.student] = found["username"], found["name"]
    titles = [head.removesuffix(username) for head, (username, _) in people.items()]
    # A username has at least its last character, which may be `_` too.
    heads = [piece.student.rstrip()[:-1] for piece in pieces.values()]
    shared = shared_start([*titles, *heads])
    title = shared[: shared.rfind("_") + 1]

    def named(piece: Piece) -> Piece:
        username, name = people.get(piece.student, (piece.student.removeprefix(title), ""))
        column = piece.student.removesuffix(username).removesuffix("_")
        origin = Origin(number=username, name=name, title=column)
        return replace(piece, student=username, name=name, origin=origin)

    return {path: named(piece) for path, piece in pieces.items()}


DOWNLOAD = DownloadFormat(parse=parse, rank=2, identify=identify, ids_are_logins=True)
