"""Takes the junk out of a student's large zip as it is read, so that it is never stored.

A zip with a virtual environment in it can weigh a gigabyte, for a few kilobytes of work.
"""

import io
import zipfile
import zlib
from contextlib import suppress
from typing import IO

from msgspec.structs import replace

from grader.intake import limits
from grader.intake.archives import is_plain, is_zip_folder, open_zip, zip_name
from grader.intake.listing import Stored
from grader.intake.names import without_junk

# Not OSError: a disk that fails is no fault of the hand-in.
DAMAGED = (
    limits.ArchiveRefused,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    RuntimeError,
)


def slimmed(name: str, stored: Stored) -> Stored:
    """A large zip without its junk. Anything doubtful stays as it is, for `unpack` to judge."""
    if not (stored.open and stored.size > limits.SLIM_ABOVE and name.lower().endswith(".zip")):
        return stored
    opener = stored.open

    def opened() -> IO[bytes]:
        # In a class's zip, each step back would decompress it again from its start.
        file = io.BytesIO(stored.read()) if stored.size <= limits.MAX_SIZE else opener()
        with suppress(*DAMAGED):
            archive = open_zip(file)
            if (kept := _work_in(archive, stored.size)) is not None:
                slim = _repacked(archive, kept)
                file.close()
                return slim
        if stored.size > limits.MAX_ARCHIVE:
            file.close()
            return io.BytesIO()
        file.seek(0)
        return file

    if stored.size <= limits.MAX_SIZE:  # it fits either way, so it can wait for its turn
        return replace(stored, open=opened)
    # If it is the disk that fails, reading the file will say so.
    with suppress(Exception), opener() as file:
        if (kept := _work_in(open_zip(file), stored.size)) is not None:
            return Stored(sum(info.file_size for info in kept), opened, stored.where)
    return stored


def _work_in(archive: zipfile.ZipFile, size: int) -> list[zipfile.ZipInfo] | None:
    """None unless it is within the limits, and even uncompressed is at most half of the zip."""
    infos = [info for info in archive.filelist if not is_zip_folder(info)]
    own = set(without_junk(map(zip_name, infos)))
    kept = [info for info in infos if zip_name(info) in own]
    plain = all(is_plain(info) and not info.flag_bits & 1 for info in kept)
    light = sum(info.file_size for info in kept) <= min(limits.MAX_SIZE, size // 2)
    return kept if plain and light and len(kept) <= limits.MAX_FILES else None


def _repacked(archive: zipfile.ZipFile, kept: list[zipfile.ZipInfo]) -> IO[bytes]:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as slim:
        for info in kept:
            copy = zipfile.ZipInfo(zip_name(info))
            copy.external_attr = info.external_attr
            with archive.open(info) as member:
                slim.writestr(copy, member.read(info.file_size + 1))
    buffer.seek(0)
    return buffer
