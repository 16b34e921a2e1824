"""How much one hand-in may hold. Junk counts only towards the limits that say so."""

from dataclasses import dataclass

from grader.results import Message, msg

MB = 1_000_000
MAX_SIZE = 200 * MB
MAX_FILES = 5_000
MAX_NESTING = 5
MAX_ARCHIVES = 50
MAX_PATH = 1_000
MAX_ARCHIVE = 500 * MB
"""An archive as it came, junk included."""
SLIM_ABOVE = 20 * MB
MAX_LISTED = 200_000
"""Entries of an archive, junk included."""
MAX_ZIP_LISTING = 60 * MB
"""What so many entries can weigh."""
MAX_SCANNED = 3_000 * MB
"""What a tar or 7z file may expand to, junk included: neither can skip without decompressing."""
MAX_CPU_SECONDS = 30
MAX_MEMORY = 1_500 * MB
"""For a program that opens an archive on our behalf."""


class ArchiveRefused(Exception):
    """An archive is not opened, for this cause."""

    def __init__(self, cause: Message) -> None:
        self.cause = cause


def too_large(limit: int = MAX_SIZE) -> ArchiveRefused:
    return ArchiveRefused(msg("intake.cause.too-large", limit=limit // MB))


def too_many(limit: int = MAX_FILES) -> ArchiveRefused:
    return ArchiveRefused(msg("intake.cause.too-many", limit=limit))


def too_slow() -> ArchiveRefused:
    return ArchiveRefused(msg("intake.cause.too-slow", limit=MAX_CPU_SECONDS))


@dataclass
class UnpackingBudget:
    """What is left for one hand-in, over all of its archives."""

    size: int = MAX_SIZE
    files: int = MAX_FILES
    archives: int = MAX_ARCHIVES
    seconds: float = MAX_CPU_SECONDS
    nested: int = MAX_SIZE
    """For archives inside archives, which are not counted beside their own contents."""

    def refund(self, size: int) -> None:
        """For an archive that was paid for as a file, and is now to be opened."""
        size = min(size, self.nested)
        self.nested -= size
        self.size += size

    def spend(self, size: int, files: int) -> None:
        if size > self.size:
            raise too_large()
        if files > self.files:
            raise too_many()
        self.size -= size
        self.files -= files
