"""The jobs that parse students' documents and pictures. They run in the capped child."""

import msgspec

from grader.documents.capped import Parsed
from grader.documents.formats import read_blocks
from grader.documents.model import Unreadable
from grader.documents.pictures import look_at_picture


def parse(job: str, name: str, data: bytes) -> Parsed:
    try:
        value = _do(job, name, data)
    except Unreadable as error:
        return Parsed(cause=error.cause)
    return Parsed(msgspec.Raw(msgspec.msgpack.encode(value)))


def _do(job: str, name: str, data: bytes) -> object:
    if job == "document":
        return read_blocks(name, data)
    if job == "scan":
        from grader.documents.formats.scan import read_scan

        return read_scan(data)
    if job == "title":
        return look_at_picture(data, read="title")
    return look_at_picture(data, read="all" if job == "picture" else "nothing")
