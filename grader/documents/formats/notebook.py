"""Jupyter notebooks: Markdown cells, comments in code cells, and the pictures among the outputs."""

import json
from collections.abc import Iterator
from typing import Any

from grader.documents.figures import MAX_CODE
from grader.documents.formats.code import blocks_of_code
from grader.documents.formats.text import text_of
from grader.documents.formats.web import blocks_of_markdown, from_base64
from grader.documents.model import Block


def read_notebook(data: bytes) -> list[Block]:
    # Read as plain JSON: nbformat's validation is slow, and cell ids do not matter here.
    notebook = json.loads(text_of(data), strict=False)
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    return [block for cell in cells for block in _blocks_of_cell(cell)]


def _blocks_of_cell(cell: dict[str, Any]) -> Iterator[Block]:
    source = "".join(cell.get("source") or cell.get("input") or "")
    if cell.get("cell_type") != "code":
        attached = (cell.get("attachments") or {}).items()
        pictures = {f"attachment:{name}": _picture(bundle) for name, bundle in attached}
        yield from blocks_of_markdown(source, pictures)
        return
    code, *comments = blocks_of_code(source)
    yield code
    yield from (Block("comment", comment.text, comment.level) for comment in comments)
    for output in cell.get("outputs") or ():
        if picture := _picture(output.get("data") or {}):
            yield Block("picture", data=picture, code=code.text[:MAX_CODE])


def _picture(bundle: dict[str, Any]) -> bytes:
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        if kind in bundle:
            return from_base64("".join(bundle[kind]))
    return "".join(bundle.get("image/svg+xml", "")).encode()
