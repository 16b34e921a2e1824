"""Opens a 7z file, or a zip with a rare compression, as a process that can be watched and ended.

It takes the archive on standard input and the budget as arguments, and answers in MessagePack.
"""

import io
import sys
from collections.abc import Collection

import msgspec

from grader.intake import archives, limits
from grader.intake.archives import Member, Reader
from grader.intake.limits import Budget, Refused
from grader.intake.names import leads_outside, normalised
from grader.results import Message, msg

UNKNOWN_METHOD = msg("intake.cause.unknown-method")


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


def answer(data: bytes, budget: Budget) -> tuple[dict[str, bytes], Message | None]:
    causes: dict[type[Exception], Message] = {NotImplementedError: UNKNOWN_METHOD}
    if seven := data.startswith(archives.SEVEN_ZIP):
        import py7zr  # outside the `try`: a broken installation is no damaged archive

        causes[py7zr.PasswordRequired] = msg("intake.cause.encrypted")
        causes[py7zr.UnsupportedCompressionMethodError] = UNKNOWN_METHOD
    try:
        if seven:
            return archives.extract(*_seven_zip(data), budget), None
        archive = archives.open_zip(io.BytesIO(data))
        return archives.extract(*archives.zip_members(archive), budget), None
    except Refused as refusal:
        return {}, refusal.cause
    except Exception as error:
        return {}, causes.get(type(error), msg("intake.cause.damaged"))


def main() -> None:
    reply = answer(sys.stdin.buffer.read(), Budget(*map(int, sys.argv[1:])))
    sys.stdout.buffer.write(msgspec.msgpack.encode(reply))
