"""The jobs that parse students' documents and pictures. They run in the capped child."""

import msgspec

from grader.documents.capped import Parsed
from grader.documents.formats import read_blocks
from grader.documents.model import Unreadable
from grader.documents.pictures import decode_picture


def parse(job: str, name: str, data: bytes) -> Parsed:
    try:
        value = read_blocks(name, data) if job == "document" else decode_picture(data)
    except Unreadable as error:
        return Parsed(cause=error.cause)
    return Parsed(msgspec.Raw(msgspec.msgpack.encode(value)))
