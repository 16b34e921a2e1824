"""Plain text, and the joining of wrapped lines that other formats need too."""

import re
from collections import Counter
from collections.abc import Iterator

from grader.documents.model import BOLD, Block, Unreadable
from grader.support.text import decode, is_readable, unix_lines

ITEM = re.compile(
    r"[-*+–—>]\s|[•◦▪▫‣●○■·\uf000-\uf8ff|]|\(?(?:\d{1,2}(?:\.\d{1,2}){0,3}|[a-h]|[IVX]{1,4})[.)]\s"
    r"|\d{1,2}(?:\.\d{1,2}){1,3}\s+[A-ZÀ-Ý]|[QR]\s?\d"
    r"|(?:Question|Ex(?:o|erci[cs]e|\.)?) \d"
)
RULE = re.compile(r"[-=_*~#+─═━|: ]{3,}")
MARKED = re.compile(r"(#{1,6}|={1,6})\s+(\S.*)")
FRAMED = re.compile(r"[-=*#_~─═]{2,}")
DIGITS = re.compile(r"\d[\d.]*(?:e-?\d+)?")
LETTERS = re.compile(r"[^\W\d]{2}|^[-=_*~#+─═━]+$")
LOG_LINES = 40
NARROWEST_WRAP = 50


def text_of(data: bytes) -> str:
    """With one kind of line end. Bytes that are no text must not pass for an empty report."""
    text = decode(data)
    if not is_readable(text) and data.strip(b"\xef\xbb\xbf\xff\xfe"):
        raise Unreadable("damaged")
    return unix_lines(text)


def read_text(data: bytes) -> list[Block]:
    return blocks_of_text(text_of(data))


def blocks_of_text(text: str) -> list[Block]:
    lines = _without_logs([line.strip() for line in text.splitlines()])
    blocks: list[Block] = []
    run: list[str] = []
    for line in [*lines, ""]:
        heading = _heading(line)
        if line and not heading and not RULE.fullmatch(line):
            run.append(line.replace("**", "").replace("`", ""))
            continue
        blocks += (Block("text", paragraph) for paragraph in unwrap(run))
        run = []
        if heading:
            blocks.append(heading)
    return blocks


def _without_logs(lines: list[str]) -> list[str]:
    """Drop training logs and columns of data: many lines that differ only in their numbers."""
    shapes = [
        DIGITS.sub("0", line[:100]) if LETTERS.search(line) else "0" * len(line[:1])
        for line in lines
    ]
    counts = Counter(shapes)
    return [
        "" if counts[shape] > LOG_LINES and "0" in shape else line
        for line, shape in zip(lines, shapes, strict=True)
    ]


def _heading(line: str) -> Block | None:
    if len(line) > 150 or RULE.fullmatch(line):
        return None
    if marked := MARKED.fullmatch(line):
        return Block("heading", marked[2].strip("#=* "), len(marked[1]))
    if FRAMED.match(line) and FRAMED.match(line[::-1]) and not line.rstrip("*").endswith("."):
        return Block("heading", line.strip("-=*#_~─═ "), BOLD)
    return None


def unwrap(lines: list[str]) -> Iterator[str]:
    """Join the lines that were broken only because they were full."""
    width = max(NARROWEST_WRAP, min(80, max(map(len, lines), default=0)))
    pieces: list[str] = []
    for line in filter(None, lines):
        if pieces:
            full = len(pieces[-1]) + len(line.split(maxsplit=1)[0]) >= 0.85 * width
            if not continues(pieces[-1], line, full):
                yield " ".join(pieces)
                pieces = []
        pieces.append(line)
    if pieces:
        yield " ".join(pieces)


def continues(before: str, line: str, full: bool) -> bool:
    """Whether `line` carries on the sentence of the line before."""
    if ITEM.match(line) or before.endswith((".", "?", "!", "|")):
        return False
    return full or (line[0].islower() and (len(before) > 25 or before.endswith(",")))
