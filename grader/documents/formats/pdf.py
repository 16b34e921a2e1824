"""PDF: lines are joined into paragraphs, and headings are told by their size and weight."""

import ctypes
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from grader.documents.figures import LABEL
from grader.documents.formats.text import continues
from grader.documents.formats.web import is_title
from grader.documents.model import BOLD, Block, Unreadable

MAX_PAGES = 300
SMALLEST_PICTURE = 60  # points; anything smaller is a logo or a formula
RENDERED = 320  # pixels
LINE = re.compile(r"[^\r\n]+")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|cmbx|sfbx", re.IGNORECASE)
CODE_FONT = re.compile(rb"mono|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
ACCENTS = {"´": "\u0301", "`": "\u0300", "ˆ": "\u0302", "¨": "\u0308", "¸": "\u0327"}
LOOSE_ACCENT = re.compile("([´`ˆ¨¸])([aeiouıcAE])")
# Not "96 %" or "4/4.", where the end of a sentence has wrapped onto a line of its own.
PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,3}(?: ?(?:/|sur|of) ?\d{1,3})?[^\w%.]*", re.IGNORECASE)

Box = tuple[float, float, float, float]
"""Left, bottom, right, top."""


class Line(NamedTuple):
    text: str
    size: float
    bold: bool
    code: bool
    left: float
    right: float
    y: float
    page: int


def read_pdf(data: bytes) -> list[Block]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        raise Unreadable("encrypted" if "password" in str(error).lower() else "damaged") from None
    try:
        if len(document) > MAX_PAGES:
            raise Unreadable("size")
        return _read(document)
    finally:
        document.close()


def _read(document: Any) -> list[Block]:
    items: list[Line | Block] = []
    plots: list[Block] = []
    scans = 0
    for number, page in enumerate(document):
        lines = list(_lines(page, number))
        letters = sum(letter.isalpha() for line in lines for letter in line.text[:200])
        boxes, paths = _pictures(page)
        width, height = page.get_size()
        if len(plots) == number and _is_one_plot(lines, paths, width, height):
            words = " ".join(line.text for line in lines if any(map(str.isalpha, line.text)))
            plots.append(Block("picture", words, data=_render(page, (0, 0, width, height))))
        covered = sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes) / (width * height)
        captioned = any(LABEL.match(line.text) for line in lines)
        scans += letters < 60 and not captioned and (covered > 0.5 or len(paths) > 500)
        items += _in_order(page, lines, boxes + _drawings(lines, boxes, paths))
        page.close()
    if len(plots) == len(document):
        return plots
    text = "".join(item.text for item in items if isinstance(item, Line))
    letters = sum(map(str.isalpha, text))
    if (letters < 20 and items) or (scans >= len(document) / 2 and letters < 1000):
        raise Unreadable("scanned")
    if letters < len(text) / 5:  # its fonts do not say which letters they draw
        raise Unreadable("damaged")
    return list(_blocks(_without_running_heads(items, len(document))))


def _lines(page: Any, number: int) -> Iterator[Line]:
    characters = page.get_textpage()
    # One character for each of PDFium's, so that positions in the text are its indices.
    count = characters.count_chars()
    text = characters.get_text_range(errors="replace")
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(count))
        text = "".join(chr(c) if 0 < c < 0xD800 or 0xDFFF < c < 0x110000 else " " for c in codes)
    name = ctypes.create_string_buffer(128)
    matrix = raw.FS_MATRIX()
    for found in LINE.finditer(text):
        if not (words := found[0].strip()):
            continue
        first = found.start() + found[0].index(words[0])
        last = first + len(words) - 1
        sizes, fonts = [], []
        for index in (first, (first + last) // 2 + (words[len(words) // 2 - 1] == " "), last):
            raw.FPDFText_GetMatrix(characters, min(index, last), matrix)
            size = raw.FPDFText_GetFontSize(characters, min(index, last))
            sizes.append(size * math.hypot(matrix.c, matrix.d))
            if raw.FPDFText_GetFontInfo(characters, min(index, last), name, len(name), None):
                fonts.append(name.value)
        _, bottom, right, _ = characters.get_charbox(last, loose=True)
        yield Line(
            _mended(words),
            round(sorted(sizes)[1] * 2) / 2,
            bool(fonts) and all(BOLD_FONT.search(font) for font in fonts),
            bool(fonts) and all(CODE_FONT.search(font) for font in fonts),
            characters.get_charbox(first, loose=True)[0],
            right,
            bottom,
            number,
        )


def _mended(words: str) -> str:
    """Join a word that a hyphen cut in two, and put LaTeX's accents on their letters."""
    words = re.sub("[\x02\ufffe]", "", words)
    words = LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + ACCENTS[found[1]], words)
    return unicodedata.normalize("NFC", words)


def _pictures(page: Any) -> tuple[list[Box], list[Box]]:
    """Where the pictures and included drawings are, and where the loose strokes are."""
    boxes, paths = [], []
    width, height = page.get_size()
    sides = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        thing = raw.FPDFPage_GetObject(page, index)
        kind = raw.FPDFPageObj_GetType(thing)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(thing, *sides):
            continue
        left, bottom, right, top = (side.value for side in sides)
        box = (max(left, 0), max(bottom, 0), min(right, width), min(top, height))
        if kind == raw.FPDF_PAGEOBJ_PATH:
            paths.append(box)
        elif min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_PICTURE:
            boxes.append(box)
    return boxes, paths


def _is_one_plot(lines: list[Line], paths: list[Box], width: float, height: float) -> bool:
    """A plot saved as PDF has strokes and few words, on a page that is no upright sheet."""
    words = sum(len(word) > 3 for line in lines for word in line.text.split() if word.isalpha())
    upright_sheet = 1.28 < height / width < 1.43
    return len(paths) >= 5 and words < 60 and not upright_sheet


def _drawings(lines: list[Line], boxes: list[Box], paths: list[Box]) -> list[Box]:
    """Plots pasted as loose strokes, found by the caption under them."""
    drawings: list[Box] = []
    ceiling = math.inf
    for y in sorted((line.y for line in lines if LABEL.match(line.text)), reverse=True):
        above = [box for box in paths if y < box[1] and box[3] < min(ceiling, y + 400)]
        if len(above) >= 10 and not any(-20 < box[1] - y < 80 for box in boxes):
            left, bottom, right, top = zip(*above, strict=True)
            if min(max(right) - min(left), max(top) - min(bottom)) >= SMALLEST_PICTURE:
                drawings.append((min(left), min(bottom), max(right), max(top)))
        ceiling = y
    return drawings


def _in_order(page: Any, lines: list[Line], boxes: list[Box]) -> Iterator[Line | Block]:
    """Each picture goes before the nearest line that is under it."""
    places: dict[int, list[Box]] = {}
    for box in sorted(boxes, key=lambda box: (-round(box[3]), box[0])):
        under = [(_distance(box, line), n) for n, line in enumerate(lines) if line.y < box[1]]
        places.setdefault(min(under)[1] if under else len(lines), []).append(box)
    for index in range(len(lines) + 1):
        for box in places.get(index, ()):
            yield Block("picture", data=_render(page, box))
        yield from lines[index : index + 1]


def _distance(box: Box, line: Line) -> float:
    """A line of the other column is far away, and a caption is near."""
    beside = line.right < box[0] or line.left > box[2]
    return box[1] - line.y + 100 * beside - 40 * bool(LABEL.match(line.text))


def _render(page: Any, box: Box) -> bytes:
    width, height = page.get_size()
    crop = (box[0], box[1], width - box[2], height - box[3])
    scale = RENDERED / max(box[2] - box[0], box[3] - box[1])
    saved = io.BytesIO()
    page.render(scale=scale, crop=crop).to_pil().convert("RGB").save(saved, "BMP")
    return saved.getvalue()


def _without_running_heads(items: list[Line | Block], pages: int) -> list[Line | Block]:
    def place(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.y)

    counts = Counter(place(item) for item in items if isinstance(item, Line))
    return [
        item
        for item in items
        if isinstance(item, Block)
        or not (counts[place(item)] > max(2, pages / 2) or PAGE_NUMBER.fullmatch(item.text))
    ]


def _blocks(items: list[Line | Block]) -> Iterator[Block]:
    lines = [item for item in items if isinstance(item, Line)]
    styles: Counter[tuple[float, bool]] = Counter()
    for line in lines:
        styles[line.size, line.bold] += len(line.text) // (10 if line.code else 1)
    body, body_is_bold = max(styles, key=styles.__getitem__, default=(0.0, False))
    typed = sum(line.code for line in lines) > 0.9 * len(lines)
    larger = sorted({line.size for line in lines if line.size > 1.1 * body}, reverse=True)
    rights = sorted(line.right for line in lines)
    margin = rights[int(0.9 * len(rights))] if rights else 0

    def level_of(line: Line) -> int:
        if line.size in larger:
            return min(larger.index(line.size) + 1, BOLD - 1)
        return BOLD if line.bold and not body_is_bold else 0

    def joins(before: Line, line: Line) -> bool:
        near = before.page != line.page or before.y - line.y < 3.2 * line.size
        tight = before.page == line.page and before.y - line.y < 1.6 * line.size
        room = margin - before.right
        full = room < 0.6 * line.size * (len(line.text.split()[0]) + 2)
        levels = level_of(before), level_of(line)
        if levels[0] != levels[1] and not (full and set(levels) == {0, BOLD} and tight):
            return False
        return near and not LABEL.match(line.text) and continues(before.text, line.text, full)

    run: list[Line] = []
    for item in (*items, Block("text")):
        if isinstance(item, Line) and item.code and not typed:
            continue
        if run and not (isinstance(item, Line) and joins(run[-1], item)):
            text = " ".join(line.text for line in run)
            level = min(map(level_of, run)) if is_title(text) else 0
            yield Block("heading" if level else "text", text, level, page=run[0].page + 1)
            run = []
        if isinstance(item, Line):
            run.append(item)
        elif item.data:
            yield item
