"""How much of a hand-in's written work is read, and the words for a file that was not."""

from importlib.util import find_spec

from grader.documents.model import Cause
from grader.results import Message, msg

HAS_OCR = find_spec("grader.ocr") is not None
"""False in the student kit, which leaves that folder out."""

MB = 2**20
BYTES = 100 * MB
UNPACKED = 300 * MB
PAGES = 300
CHARACTERS = 1_000_000
PIXELS = 80_000_000
"""These five are for one file; the next five are for a hand-in."""
DOCUMENTS = 500
ALL_CHARACTERS = 2_000_000
PICTURES = 1000
PICTURES_READ = 100
SCANS = 20
PICTURE_SIDE = 1400
"""A larger picture is reduced to this many pixels before it is read."""

CAUSES: dict[Cause, Message] = {
    "damaged": msg("documents.cause.damaged"),
    "encrypted": msg("documents.cause.encrypted"),
    "scanned": msg("documents.cause.scanned"),
    "no-ocr": msg("documents.cause.no-ocr"),
    "format": msg("documents.cause.format"),
    "time": msg("documents.cause.time"),
    "memory": msg("documents.cause.memory"),
    "bytes": msg("documents.cause.bytes", limit=BYTES // MB),
    "unpacked": msg("documents.cause.unpacked", limit=UNPACKED // MB),
    "nesting": msg("documents.cause.nesting"),
    "pages": msg("documents.cause.pages", limit=PAGES),
    "characters": msg("documents.cause.characters", limit=CHARACTERS // 10**6),
    "pixels": msg("documents.cause.pixels", limit=PIXELS // 10**6),
    "documents": msg("documents.cause.documents", limit=DOCUMENTS),
    "all-characters": msg("documents.cause.all-characters", limit=ALL_CHARACTERS // 10**6),
    "scans": msg("documents.cause.scans", limit=SCANS),
}


def unread_message(file: str, cause: Cause) -> Message:
    return msg("documents.unread", file=file, cause=CAUSES[cause])
