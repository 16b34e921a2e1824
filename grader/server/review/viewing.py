"""Makes a hand-in readable for a marker. It runs in a side process, never in the server's."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.documents import Document, Figure, read_documents
from grader.errors import GraderFault
from grader.gradebook import Attempt, Gradebook
from grader.intake import unpack
from grader.intake.limits import MB
from grader.results import Files, Message
from grader.support.text import decode

MAX_CODE = 300_000
MAX_PROSE = 200_000
"""Characters of each that one page shows. The rest can be downloaded."""
MAX_CODE_FILES = 40
MAX_FIGURES = 40
MAX_FIGURE_BYTES = 8 * MB
# Inside an <img>, a browser runs no script of an SVG, and fetches nothing for it.
PICTURE_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM",
    "image/svg+xml": rb".{0,2000}<svg",
}


class Listing(Struct, frozen=True):
    file: str
    lines: list[str]
    """As HTML, escaped by the highlighter."""


class Shown(Struct, frozen=True):
    files: dict[str, int] = {}
    """Each with its size."""
    code_files: list[str] = []
    code: list[Listing] = []
    documents: list[Document] = []
    figures: list[tuple[str, Figure]] = []
    """Each with its media type."""
    cut: bool = False
    """Something was left out for its size or format."""
    unread: tuple[Message, ...] = ()


def look_at(folder: Path, number: int, first: tuple[str, ...]) -> Shown:
    """The files named in `first` come before the others."""
    with Gradebook.open(folder) as book:
        attempt = _attempt(book, number)
        files, _ = unpack(book.files(attempt))
        sources = book.extracts(attempt).get("code") or _scripts(files)
        handouts = msgspec.msgpack.decode(book.blob("handouts") or b"\x80", type=dict[str, bytes])
    read = read_documents(files, handouts, read_scans=False)
    names = sorted(sources, key=lambda name: (name not in first, name))
    reports = [document for document in read.documents if not document.comments]
    documents, figures = list(_prose(reports)), list(_figures(read.figures))
    return Shown(
        files={name: len(data) for name, data in files.items()},
        code_files=names,
        code=list(_listings({name: sources[name] for name in names[:MAX_CODE_FILES]})),
        documents=documents,
        figures=figures,
        cut=len(names) > MAX_CODE_FILES
        or sum(map(len, sources.values())) > MAX_CODE
        or documents != reports
        or len(figures) < len(read.figures),
        unread=read.unread,
    )


def one_file(folder: Path, number: int, name: str) -> bytes | None:
    """From the unpacked hand-in or, for an archive that could not be opened, as it came."""
    with Gradebook.open(folder) as book:
        upload = book.files(_attempt(book, number))
    return upload[name] if name in upload else unpack(upload)[0].get(name)


def _attempt(book: Gradebook, number: int) -> Attempt:
    if attempt := book.attempt(number):
        return attempt
    raise GraderFault("This hand-in has been erased.")


def _scripts(files: Files) -> dict[str, str]:
    """For a hand-in that has not been judged."""
    names = [name for name in files if name.endswith(".py")][: MAX_CODE_FILES + 1]
    return {name: decode(files[name]) for name in names if len(files[name]) < MB}


def _listings(sources: Mapping[str, str]) -> Iterator[Listing]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    left, lexer, formatter = MAX_CODE, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
    for name, source in sources.items():
        if left > 0:
            text = source[:left]
            # The highlighter is slow on very long lines, which are data anyway.
            is_plain = any(len(line) > 2000 for line in text.split("\n"))
            marked = html.escape(text) if is_plain else highlight(text, lexer, formatter)
            yield Listing(name, marked.rstrip("\n").split("\n"))
        left -= len(source)


def _prose(documents: Iterable[Document]) -> Iterator[Document]:
    left = MAX_PROSE
    for document in documents:
        kept = [p for p in document.paragraphs if (left := left - len(p.text) - 20) > 0]
        if kept:
            yield Document(document.file, tuple(kept))


def _figures(figures: Iterable[Figure]) -> Iterator[tuple[str, Figure]]:
    left, count = MAX_FIGURE_BYTES, 0
    for figure in figures:
        kinds = (k for k, start in PICTURE_TYPES.items() if re.match(start, figure.data, re.DOTALL))
        if (kind := next(kinds, "")) and len(figure.data) <= left and count < MAX_FIGURES:
            left, count = left - len(figure.data), count + 1
            yield kind, Figure(figure.file, figure.data, figure.name, figure.caption[:300])
