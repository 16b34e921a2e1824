"""Opens a 7z or rar file, or a zip with a rare compression. This runs in the capped child."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import chdir

from grader.errors import GraderFault, fault_if_killed
from grader.intake import archives, limits
from grader.intake.archives import Member, Opened, Reader
from grader.intake.limits import ArchiveRefused, UnpackingBudget
from grader.intake.names import CONDA_MARK, JUNK_FOLDERS, leads_outside, normalised
from grader.messages import tell
from grader.results import msg

UNKNOWN_METHOD = msg("intake.cause.unknown-method")
CAUSES = {
    "NotImplementedError": UNKNOWN_METHOD,
    "UnsupportedCompressionMethodError": UNKNOWN_METHOD,
    "PasswordRequired": msg("intake.cause.encrypted"),
}
"""By the name of zipfile's or py7zr's error. The student kit does without py7zr."""


def _seven_zip(data: bytes) -> tuple[list[Member], Reader]:
    import py7zr
    from py7zr.io import BytesIOFactory

    with py7zr.SevenZipFile(io.BytesIO(data)) as archive:
        encrypted = archive.needs_password()
        entries = [entry for entry in archive.files if not entry.is_directory]
    if len(entries) > limits.MAX_LISTED:
        raise limits.too_many(limits.MAX_LISTED)
    if sum(entry.uncompressed for entry in entries) > limits.MAX_SCANNED:
        raise limits.too_large(limits.MAX_SCANNED)

    def read(wanted: Collection[int]) -> dict[int, bytes]:
        names = {at: entries[at].filename for at in wanted}
        factory = BytesIOFactory(limits.MAX_SIZE)
        with py7zr.SevenZipFile(io.BytesIO(data)) as archive:
            archive.extract(targets=set(names.values()), factory=factory)
        products = {normalised(name): product for name, product in factory.products.items()}
        contents = {}
        for at, name in names.items():
            product = products[normalised(name)]
            product.seek(0)
            contents[at] = product.read()
        return contents

    members = [
        Member(normalised(entry.filename), entry.uncompressed, encrypted=encrypted)
        for entry in entries
    ]
    # A link's target is its content.
    links = [at for at, entry in enumerate(entries) if entry.is_symlink and not encrypted]
    if links and not any(leads_outside(member.name) for member in members):
        for at, target in read(links).items():
            name = members[at].name
            members[at] = Member(name, 0, archives.link_target(name, target.decode()))
    return members, read


def _rar_as_tar(data: bytes, bsdtar: str) -> bytes:
    junk = [f"--exclude={folder}" for folder in sorted(JUNK_FOLDERS - {CONDA_MARK})]
    # -P keeps a path that leads outside as it is, for us to refuse. Nothing is extracted.
    command = [bsdtar, "-cPf", "-", "--format=pax", *junk, "@-"]
    env = os.environ | {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
    # Only the output is a pipe: a second one could block, and this one ends the program if we are
    # killed.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(data)
        given.seek(0)
        pipe, tar = subprocess.PIPE, io.BytesIO()
        with subprocess.Popen(command, stdin=given, stdout=pipe, stderr=errors, env=env) as program:
            assert program.stdout
            while tar.write(program.stdout.read(limits.MB)):
                if tar.tell() > 2 * limits.MAX_SIZE:
                    program.kill()
                    raise limits.too_large()
        errors.seek(0)
        said = errors.read(limits.MB).decode(errors="replace")
    fault_if_killed(msg("input.rar-program"), program.returncode)
    if "ncrypt" in said:
        raise ArchiveRefused(msg("intake.cause.encrypted"))
    if program.returncode:
        raise ArchiveRefused(UNKNOWN_METHOD if "support" in said else msg("intake.cause.damaged"))
    return tar.getvalue()


def open_archive(data: bytes, size: int, files: int, bsdtar: str | None) -> Opened:
    """Give the archive's files, if they fit in this size and number."""
    budget = UnpackingBudget(size, files)
    try:
        if bsdtar and data.startswith(archives.RAR):
            data = _rar_as_tar(data, bsdtar)
            return _extracted(lambda: archives.tar_members(data, budget), budget)
        if data.startswith(archives.SEVEN_ZIP):
            # py7zr resolves names against the working folder, even when it writes nothing.
            with tempfile.TemporaryDirectory() as empty, chdir(empty):
                return _extracted(lambda: _seven_zip(data), budget)
        return _extracted(lambda: archives.zip_members(archives.open_zip(io.BytesIO(data))), budget)
    except ArchiveRefused as refusal:
        return Opened(cause=refusal.cause)
    except (OSError, GraderFault) as error:
        return Opened(fault=tell("input.archive-fault", error=str(error)))


def _extracted(
    members: Callable[[], tuple[list[Member], Reader]], budget: UnpackingBudget
) -> Opened:
    try:
        return Opened(archives.extract(*members(), budget))
    except (ArchiveRefused, ImportError, MemoryError):
        raise
    except Exception as error:  # the readers raise a dozen kinds for damaged input
        return Opened(cause=CAUSES.get(type(error).__name__, msg("intake.cause.damaged")))
