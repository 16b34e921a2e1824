"""Takes the junk out of a student's large zip as it is read, so that it is never in memory.

A zip with a virtual environment in it can weigh a gigabyte, for a few kilobytes of work.
"""

import io
import os
import struct
import zipfile
import zlib
from typing import IO

from grader.intake import limits
from grader.intake.archives import is_plain, is_zip_folder, zip_name
from grader.intake.listing import Stored
from grader.intake.names import without_junk

END = struct.Struct("<4s8xI6x")
MAX_LISTING = 30 * limits.MB


def slimmed(name: str, stored: Stored) -> Stored:
    """A large zip without its junk. Anything doubtful stays as it is, for `unpack` to judge."""
    if not (stored.open and stored.size > limits.SLIM_ABOVE and name.lower().endswith(".zip")):
        return stored
    opener = stored.open
    try:
        with opener() as file:
            # The last record gives the size of the listing, which zipfile would read whole.
            file.seek(-END.size, os.SEEK_END)
            magic, listing_size = END.unpack(file.read(END.size))
            if magic != b"PK\5\6" or listing_size > MAX_LISTING:
                return stored
            infos = [info for info in zipfile.ZipFile(file).filelist if not is_zip_folder(info)]
    except Exception:  # if it is the disk, reading the file will say so
        return stored
    if sum(info.compress_size for info in infos) > stored.size:
        return stored
    own = set(without_junk(map(zip_name, infos)))
    kept = [info for info in infos if zip_name(info) in own]
    size = sum(info.file_size for info in kept)
    plain = all(is_plain(info) and not info.flag_bits & 1 for info in kept)
    if (
        not plain
        or len(kept) == len(infos)
        or size > limits.MAX_SIZE
        or len(kept) > limits.MAX_FILES
    ):
        return stored

    def repacked() -> IO[bytes]:
        buffer = io.BytesIO()
        with opener() as file, zipfile.ZipFile(file) as old, zipfile.ZipFile(buffer, "w") as new:
            for info in kept:
                copy = zipfile.ZipInfo(zip_name(info))
                copy.external_attr = info.external_attr
                try:
                    with old.open(info) as member:
                        new.writestr(copy, member.read(info.file_size + 1))
                except (zipfile.BadZipFile, zlib.error, EOFError):
                    return opener() if stored.size <= limits.MAX_ARCHIVE else io.BytesIO()
        buffer.seek(0)
        return buffer

    return Stored(size, repacked, stored.where)
