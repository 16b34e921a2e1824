"""Files written whole or not at all, and zips. The student kit holds this module too."""

import io
import os
import threading
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".partial-"


@contextmanager
def swapped_in(path: Path) -> Iterator[Path]:
    """Gives the file to write, which takes the place of `path` once it is whole."""
    # Hand-ins ignore a name that ends in ~, should one be left among a student's files.
    partial = path.with_name(f"{PARTIAL}{os.getpid()}-{threading.get_ident()}~")
    try:
        yield partial
        partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink(missing_ok=True)
        raise


def zipped(files: Mapping[str, bytes], comment: bytes = b"", *, dated: bool = True) -> bytes:
    """Without dates, the same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, time.localtime()[:6]) if dated else zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
