"""Reads one archive in memory. Its list of entries is judged before any content is read."""

import bz2
import gzip
import io
import lzma
import posixpath
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

from grader.errors import GraderFault
from grader.intake import limits, programs
from grader.intake.limits import MB, ArchiveRefused, UnpackingBudget
from grader.intake.names import (
    ARCHIVE_SUFFIX,
    ONE_COMPRESSED,
    leads_outside,
    normalised,
    without_junk,
)
from grader.results import Message, Record, msg
from grader.support.children import call_capped
from grader.support.watch import ProcessCaps

# A zip starts with a file, with its end if it is empty, or with the mark of a split one.
ZIP = (b"PK\3\4", b"PK\5\6", b"PK\7\x08")
SEVEN_ZIP, RAR, ZSTANDARD = b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\7", b"\x28\xb5\x2f\xfd"
TAR = (b"ustar\0", b"ustar  \0")
"""At byte 257."""
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"]\0\0": lzma.open,
}
# Documents and data that are zip files inside.
CONTAINERS = (
    *(".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp", ".odg"),
    *(".pages", ".numbers", ".key", ".epub", ".npz", ".pt", ".pth", ".ckpt", ".keras", ".skops"),
    *(".whl", ".egg", ".jar", ".mlx", ".ggb", ".xmind", ".vsdx", ".xps"),
)
WALL_SECONDS = 20 * limits.MAX_CPU_SECONDS


class Member(NamedTuple):
    name: str
    size: int
    link: str | None = None
    """Where a link leads, from the archive's root."""
    encrypted: bool = False


class Opened(Record, frozen=True):
    """What the capped child made of an archive."""

    files: dict[str, bytes] = {}
    cause: Message | None = None
    """Why it is refused."""
    fault: str = ""
    """What went wrong on this machine."""


Reader = Callable[[Collection[int]], dict[int, bytes]]
"""Gives the contents of the members at these positions."""


def is_archive(name: str, data: bytes) -> bool:
    """By content as well as by name, since students rename files to get them past an LMS."""
    if ARCHIVE_SUFFIX.search(name):
        return True
    if name.lower().endswith(CONTAINERS):
        return False
    if data.startswith(ZIP):
        return not _is_document(data)
    with suppress(OSError, EOFError, lzma.LZMAError, zlib.error):
        return data.startswith((SEVEN_ZIP, RAR)) or _plain(data).read(265).startswith(TAR, 257)
    return False


def _is_document(data: bytes) -> bool:
    try:
        names = open_zip(io.BytesIO(data)).namelist()
        return "[Content_Types].xml" in names or "mimetype" in names
    except Exception:  # opening it as an archive will give the cause
        return False


def open_archive(name: str, data: bytes, budget: UnpackingBudget) -> dict[str, bytes]:
    """The files, without junk. Raises `ArchiveRefused`."""
    if len(data) > limits.MAX_ARCHIVE:
        raise limits.too_large(limits.MAX_ARCHIVE)
    if budget.archives == 0:
        raise ArchiveRefused(msg("intake.cause.too-many-archives", limit=limits.MAX_ARCHIVES))
    if budget.seconds <= 0:
        raise limits.too_slow()
    budget.archives -= 1
    start = time.thread_time()
    try:
        if data.startswith(RAR):
            if not programs.bsdtar():
                raise ArchiveRefused(msg("intake.cause.no-bsdtar"))
            return _in_another_process(data, budget)
        if data.startswith(ZSTANDARD):
            raise ArchiveRefused(msg("intake.cause.unknown-method"))
        if data.startswith(SEVEN_ZIP):
            if not programs.has_py7zr():
                raise ArchiveRefused(msg("intake.cause.no-py7zr"))
            return _in_another_process(data, budget)
        if not data.startswith(ZIP) and ONE_COMPRESSED.search(name):
            content = _plain(data).read(budget.size + 1)
            budget.spend(len(content), 1)
            return {posixpath.basename(name).rpartition(".")[0]: content}
        if not data.startswith(ZIP):
            return extract(*tar_members(data, budget), budget)
        archive = open_zip(io.BytesIO(data))
        if not all(map(is_plain, archive.filelist)):
            return _in_another_process(data, budget)
        return extract(*zip_members(archive), budget)
    except (ArchiveRefused, GraderFault):
        raise
    except MemoryError as error:
        raise GraderFault(msg("input.out-of-memory")) from error
    except Exception as error:  # the readers raise a dozen kinds for damaged input
        raise ArchiveRefused(msg("intake.cause.damaged")) from error
    finally:
        budget.seconds -= time.thread_time() - start


def extract(members: list[Member], read: Reader, budget: UnpackingBudget) -> dict[str, bytes]:
    for member in members:
        if len(member.name) > limits.MAX_PATH:
            raise ArchiveRefused(msg("intake.cause.long-path", limit=limits.MAX_PATH))
        if leads_outside(member.name):
            raise ArchiveRefused(msg("intake.cause.outside", path=member.name))
    positions = {member.name: position for position, member in enumerate(members)}
    sources = {}
    for name in without_junk(positions):
        member = members[positions[name]]
        if member.encrypted:
            raise ArchiveRefused(msg("intake.cause.encrypted"))
        if member.link is not None and leads_outside(member.link):
            raise ArchiveRefused(msg("intake.cause.outside", path=name))
        # A link to a folder is dropped: its files are there under their own names.
        source = positions.get(name if member.link is None else member.link)
        if source is not None and members[source].link is None:
            sources[name] = source
    budget.spend(sum(members[source].size for source in sources.values()), len(sources))
    contents = read(set(sources.values()))
    return {name: contents[source] for name, source in sources.items()}


def link_target(name: str, target: str) -> str:
    target = normalised(target)
    if leads_outside(target) and not target.startswith(".."):
        return target
    return normalised(posixpath.join(posixpath.dirname(name), target))


def _spelled(raw: bytes) -> str:
    """Formats that name no encoding hold UTF-8 (macOS, Linux) or the DOS code page (Windows)."""
    try:
        return normalised(raw.decode())
    except UnicodeDecodeError:
        return normalised(raw.decode("cp850"))


def zip_name(info: zipfile.ZipInfo) -> str:
    name = info.orig_filename
    return normalised(name) if info.flag_bits & 0x800 else _spelled(name.encode("cp437"))


def is_zip_folder(info: zipfile.ZipInfo) -> bool:
    return info.orig_filename.endswith(("/", "\\"))


def is_plain(info: zipfile.ZipInfo) -> bool:
    """zipfile bounds what it decompresses at a time for these two methods only."""
    return info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def is_zip_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


class _Counting:
    """Counts a zip's entries as zipfile reads their list, before it builds an object for each."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.tell, self.seek, self.seekable = file, file.tell, file.seek, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size <= limits.MAX_ZIP_LISTING:
            data = self.file.read(size)
            if data.count(b"PK\1\2") <= limits.MAX_LISTED:
                return data
        raise limits.too_many(limits.MAX_LISTED)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    counting: Any = _Counting(file)
    archive = zipfile.ZipFile(counting)
    archive.fp = file
    if sum(info.compress_size for info in archive.filelist) > archive.start_dir:  # they overlap
        raise ArchiveRefused(msg("intake.cause.damaged"))
    return archive


def zip_members(archive: zipfile.ZipFile) -> tuple[list[Member], Reader]:
    infos = [info for info in archive.filelist if not is_zip_folder(info)]

    def content(info: zipfile.ZipInfo, size: int) -> bytes:
        with archive.open(info) as file:
            return file.read(size)

    def member(info: zipfile.ZipInfo) -> Member:
        name, encrypted = zip_name(info), bool(info.flag_bits & 1)
        if is_zip_link(info) and not encrypted:
            return Member(name, 0, link_target(name, _spelled(content(info, limits.MAX_PATH))))
        return Member(name, info.file_size, encrypted=encrypted)

    def read(wanted: Collection[int]) -> dict[int, bytes]:
        # Asking for one byte more makes zipfile check the CRC even of a file said to be empty.
        return {at: content(infos[at], infos[at].file_size + 1) for at in wanted}

    return [member(info) for info in infos], read


def _plain(data: bytes) -> Any:
    """A stream of the data, decompressed if need be."""
    stream = io.BytesIO(data)
    opener = next((open_ for magic, open_ in COMPRESSIONS.items() if data.startswith(magic)), None)
    return opener(stream) if opener else stream


class _Metered:
    """Stops tarfile from reading more than it was allowed: it trusts the size of a header."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.allowed = stream, MB
        self.tell, self.seek = stream.tell, stream.seek

    def read(self, size: int) -> bytes:
        self.allowed -= size
        if size < 0 or self.allowed < 0:
            raise ArchiveRefused(msg("intake.cause.damaged"))
        return self.stream.read(size)

    def seekable(self) -> bool:
        return True


def tar_members(data: bytes, budget: UnpackingBudget) -> tuple[list[Member], Reader]:
    deadline = time.thread_time() + budget.seconds
    stream: Any = _Metered(_plain(data))
    archive = tarfile.TarFile(fileobj=stream, encoding="latin-1")

    def listed() -> Iterator[tarfile.TarInfo]:
        headers = 0
        for count, info in enumerate(archive):
            headers += MB - stream.allowed
            stream.allowed = MB
            if count >= limits.MAX_LISTED or headers > 2000 * limits.MAX_LISTED:
                raise limits.too_many(limits.MAX_LISTED)
            if time.thread_time() > deadline:
                raise limits.too_slow()
            if len(info.name) > limits.MAX_PATH:
                raise ArchiveRefused(msg("intake.cause.long-path", limit=limits.MAX_PATH))
            if info.size > limits.MAX_SIZE and without_junk([normalised(info.name)]):
                raise limits.too_large()
            if info.offset_data + info.size > limits.MAX_SCANNED:
                raise limits.too_large(limits.MAX_SCANNED)
            if info.isreg() or info.issym() or info.islnk():
                yield info
        # tarfile takes a cut or garbled header for the end. A real end is a block of zeros.
        # Reading on to the end of the stream also has its checksum checked.
        stream.allowed = MB
        if stream.tell() - archive.offset != tarfile.BLOCKSIZE or any(stream.read(MB)[:512]):
            raise ArchiveRefused(msg("intake.cause.damaged"))

    def member(info: tarfile.TarInfo) -> Member:
        def text(field: str, value: str) -> str:
            extended = field in info.pax_headers and "hdrcharset" not in info.pax_headers
            return normalised(value) if extended else _spelled(value.encode("latin-1"))

        name = text("path", info.name)
        if info.isreg():
            return Member(name, info.size)
        target = text("linkpath", info.linkname)
        return Member(name, 0, link_target(name, target) if info.issym() else target)

    def read(wanted: Collection[int]) -> dict[int, bytes]:
        stream.allowed = limits.MAX_SIZE + MB
        files = ((at, archive.extractfile(infos[at])) for at in sorted(wanted))
        return {at: file.read() for at, file in files if file}

    infos = list(listed())
    return [member(info) for info in infos], read


def _in_another_process(data: bytes, budget: UnpackingBudget) -> dict[str, bytes]:
    caps = ProcessCaps(budget.seconds, limits.MAX_MEMORY, WALL_SECONDS, data.startswith(RAR))
    arguments = data, budget.size, budget.files, programs.bsdtar()
    opened, seconds, stopped = call_capped(
        "grader.intake.isolated:open_archive", arguments, Opened, caps
    )
    budget.seconds -= seconds
    if stopped in ("time", "memory"):
        raise limits.too_slow() if stopped == "time" else limits.too_large()
    if opened is None or opened.cause:
        raise ArchiveRefused((opened and opened.cause) or msg("intake.cause.damaged"))
    if opened.fault:
        raise GraderFault(opened.fault)
    budget.spend(sum(map(len, opened.files.values())), len(opened.files))
    return opened.files
