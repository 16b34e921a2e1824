"""Jupyter notebooks: Markdown cells, comments in code cells, and the pictures among the outputs."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.documents.figures import MAX_CODE
from grader.documents.formats.code import blocks_of_code
from grader.documents.formats.web import blocks_of_markdown, from_base64
from grader.documents.model import Block, Unreadable
from grader.support import notebooks


def read_notebook(data: bytes) -> list[Block]:
    if (notebook := notebooks.read_notebook(data)) is None:
        raise Unreadable("damaged")
    return [
        replace(block, cell=cell.number)
        for cell in notebook.cells
        for block in _blocks_of_cell(cell)
    ]


def _blocks_of_cell(cell: notebooks.Cell) -> Iterator[Block]:
    if cell.kind != "code":
        attached = (cell.fields.get("attachments") or {}).items()
        pictures = {f"attachment:{name}": picture_in(bundle) for name, bundle in attached}
        yield from blocks_of_markdown(cell.text, pictures)
        return
    code, *comments = blocks_of_code(cell.text)
    yield code
    yield from (Block("comment", comment.text, comment.level) for comment in comments)
    for output in cell.fields.get("outputs") or ():
        if picture := picture_in(output.get("data") or {}):
            yield Block("picture", data=picture, code=code.text[:MAX_CODE])


def picture_in(bundle: dict[str, Any]) -> bytes:
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        if kind in bundle:
            return from_base64("".join(bundle[kind]))
    return "".join(bundle.get("image/svg+xml", "")).encode()
