"""PDF: its lines of text, its pictures, and the plots that are drawn on its pages as strokes."""

import ctypes
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from grader.documents import limits
from grader.documents.figures import LABEL
from grader.documents.formats.pages import (
    LABEL_GAP,
    Area,
    PrintedLine,
    Sheet,
    around,
    blocks_of_pages,
    in_order,
    whole_lines,
    with_labels,
)
from grader.documents.model import Block, Unreadable

SMALLEST_PICTURE = 40  # points; anything smaller is a logo or a formula
SMALLEST_DRAWING = 60
MOST_DRAWINGS = 200
"""On a page. With more separate groups of strokes, its letters are drawn as outlines."""
PREVIEW, DRAWING, SCAN = 320, 1000, 1800  # pixels
LINE = re.compile(r"[^\r\n]+")
HALVES = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
CODE_FONT = re.compile(rb"mono|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
ACCENTS = {"´": "\u0301", "`": "\u0300", "ˆ": "\u0302", "¨": "\u0308", "¸": "\u0327"}
LOOSE_ACCENT = re.compile("([´`ˆ¨¸])([aeiouıcAE])")


class Graphic(NamedTuple):
    """A picture or a drawing on a page, not yet rendered."""

    area: Area
    pixels: tuple[int, int] | None = None
    """A picture's own width and height."""
    labels: tuple[str, ...] = ()


class PdfPage(NamedTuple):
    sheet: Sheet
    lines: list[PrintedLine]
    graphics: list[Graphic]
    may_be_scanned: bool


def open_pdf(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        raise Unreadable("encrypted" if "password" in str(error).lower() else "damaged") from None


def read_pdf(data: bytes) -> list[Block]:
    with closing(open_pdf(data)) as document:
        if len(document) > limits.PAGES:
            raise Unreadable("pages")
        return _read(document)


def _read(document: Any) -> list[Block]:
    pages = []
    for index in range(len(document)):
        with closing(document[index]) as page:
            pages.append(_survey(page, index + 1))
    text = "".join(line.text for page in pages for line in page.lines)
    letters = sum(map(str.isalpha, text))
    if letters < len(text) / 5 and len(text) > 100:  # its fonts do not say which letters they draw
        raise Unreadable("damaged")
    scanned = sum(page.may_be_scanned for page in pages) >= len(pages) / 2 and letters < 1000
    items: list[PrintedLine | Block] = []
    rendered = 0
    for sheet, lines, graphics, may_be_scanned in pages:
        with closing(document[sheet.number - 1]) as page:
            if scanned and may_be_scanned:
                data = _scan(page) if rendered <= limits.PICTURES_READ else b""
                items += (*lines, Block("scan", data=data, page=sheet.number))
                rendered += 1
                continue
            pictures = []
            for graphic in graphics[: max(0, limits.PICTURES + 1 - rendered)]:
                rendered += 1
                data = _render(page, graphic, small=rendered > limits.PICTURES_READ)
                box, labels = sheet.box(graphic.area), graphic.labels
                block = Block("picture", data=data, page=sheet.number, box=box, labels=labels)
                pictures.append((graphic.area, block))
            items += in_order(lines, pictures)
    return list(blocks_of_pages(items, len(pages)))


def _survey(page: Any, number: int) -> PdfPage:
    left, bottom, right, top = page.get_bbox()
    sheet = Sheet(number, right - left, top - bottom)
    page_area = Area(0, 0, sheet.width, sheet.height)
    lines = list(whole_lines(_lines(page, sheet)))
    graphics, forms, strokes = _objects(page, sheet)
    if _is_one_plot(lines, strokes, sheet):
        labels = tuple(line.text for line in lines)
        return PdfPage(sheet, [], [Graphic(page_area, labels=labels)], False)
    letters = sum(letter.isalpha() for line in lines for letter in line.text[:200])
    covered = sum(area.width * area.height for area in (*(g.area for g in graphics), *forms))
    full = covered > 0.5 * sheet.width * sheet.height or len(strokes) > 500
    may_be_scanned = full and letters < 60 and not any(LABEL.match(line.text) for line in lines)
    for drawing in (*forms, *_drawings(strokes, [*forms, *(g.area for g in graphics)])):
        if found := with_labels(drawing, lines, whole=drawing in forms):
            area, own = found
            lines = [line for line in lines if line not in own]
            others = [g for g in graphics if not area.holds_middle_of(g.area)]
            # A picture inside the drawing may have words too, which only OCR can read.
            labels = tuple(line.text for line in own) if others == graphics else ()
            graphics = [*others, Graphic(area, labels=labels)]
        elif drawing in forms:
            graphics.append(Graphic(drawing))
    return PdfPage(sheet, lines, graphics, may_be_scanned)


def area_on_page(
    corner: tuple[float, ...], left: float, bottom: float, right: float, top: float
) -> Area:
    """From a PDF's own measures, which go upwards. `corner` is the page's box in them."""
    return Area(left - corner[0], corner[3] - top, right - corner[0], corner[3] - bottom)


def indexed_text(characters: Any) -> str:
    """A page's text, with one character for each of PDFium's, so that positions are its indices."""
    count = characters.count_chars()
    text: str = characters.get_text_range(errors="replace")
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    return HALVES.sub(_whole_letter, text)


def _whole_letter(halves: re.Match[str]) -> str:
    """With a filler that `mended_text` drops. PDFium counts a letter of a Word equation as two."""
    letter = halves[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return letter.ljust(len(halves[0]), "\x02")


def _lines(page: Any, sheet: Sheet) -> Iterator[PrintedLine]:
    characters, corner = page.get_textpage(), page.get_bbox()
    text = indexed_text(characters)
    name = ctypes.create_string_buffer(128)
    matrix = raw.FS_MATRIX()
    for found in LINE.finditer(text):
        if not (words := found[0].strip()) or not (mended := mended_text(words).strip()):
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
        ends = (characters.get_charbox(index, loose=True) for index in (first, last))
        yield PrintedLine(
            mended,
            around(area_on_page(corner, *end) for end in ends),
            sheet,
            round(sorted(sizes)[1] * 2) / 2,
            bool(fonts) and all(BOLD_FONT.search(font) for font in fonts),
            bool(fonts) and all(CODE_FONT.search(font) for font in fonts),
        )


def mended_text(words: str) -> str:
    """Join a word that a hyphen cut in two, and put LaTeX's accents on their letters."""
    words = re.sub("[\x02\ufffe]", "", words)
    words = LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + ACCENTS[found[1]], words)
    return unicodedata.normalize("NFC", words)


def _objects(page: Any, sheet: Sheet) -> tuple[list[Graphic], list[Area], list[Area]]:
    """The page's pictures, its included drawings, and its loose strokes."""
    pictures, forms, strokes = [], [], []
    width, height = ctypes.c_uint(), ctypes.c_uint()
    things = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    for thing, kind, area in _placed(things, pdfium.PdfMatrix(), page.get_bbox(), sheet):
        smaller = min(area.width, area.height)
        if kind == raw.FPDF_PAGEOBJ_IMAGE and smaller >= SMALLEST_PICTURE:
            raw.FPDFImageObj_GetImagePixelSize(thing, width, height)
            pictures.append(Graphic(area, (width.value, height.value)))
        elif kind == raw.FPDF_PAGEOBJ_FORM and smaller >= SMALLEST_DRAWING:
            forms.append(area)
        elif not _fills(sheet, area):  # which would be its background
            strokes.append(area)
    return pictures, forms, strokes


def _placed(
    things: Iterable[Any], matrix: Any, corner: tuple[float, ...], sheet: Sheet
) -> Iterator[tuple[Any, int, Area]]:
    """Each object but text, with its kind and area. A group that fills the page is opened."""
    sides, inner = [ctypes.c_float() for _ in range(4)], raw.FS_MATRIX()
    for thing in things:
        kind = raw.FPDFPageObj_GetType(thing)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(thing, *sides):
            continue
        left, top, right, bottom = area_on_page(
            corner, *matrix.on_rect(*(side.value for side in sides))
        )
        area = Area(max(left, 0), max(top, 0), min(right, sheet.width), min(bottom, sheet.height))
        if kind == raw.FPDF_PAGEOBJ_FORM and _fills(sheet, area):
            raw.FPDFPageObj_GetMatrix(thing, inner)
            count = raw.FPDFFormObj_CountObjects(thing)
            parts = [raw.FPDFFormObj_GetObject(thing, index) for index in range(count)]
            yield from _placed(
                parts, pdfium.PdfMatrix.from_raw(inner).multiply(matrix), corner, sheet
            )
        else:
            yield thing, kind, area


def _fills(sheet: Sheet, area: Area) -> bool:
    return area.width * area.height > 0.5 * sheet.width * sheet.height


def _is_one_plot(lines: list[PrintedLine], strokes: list[Area], sheet: Sheet) -> bool:
    """A plot saved as PDF has strokes and few words, on a page that is no upright sheet."""
    words = sum(len(word) > 3 for line in lines for word in line.text.split() if word.isalpha())
    upright_sheet = 1.28 < sheet.height / sheet.width < 1.43
    told = any(line.text.endswith(".") and len(line.text.split()) > 5 for line in lines)
    return len(strokes) >= 5 and words < 60 and not upright_sheet and not told


def _drawings(strokes: list[Area], taken: list[Area]) -> list[Area]:
    """Groups of strokes that touch, and that are not merely a frame around something taken."""
    groups: list[tuple[Area, int]] = []
    for stroke in sorted(strokes, key=lambda area: -(area.width + area.height)):
        touched = [group for group in groups if group[0].is_within(3, stroke)]
        groups = [group for group in groups if group not in touched]
        whole = around([stroke, *(area for area, _ in touched)])
        groups.append((whole, 1 + sum(count for _, count in touched)))
        if len(groups) > MOST_DRAWINGS:
            break
    small = [area for area, _ in groups if min(area.width, area.height) < LABEL_GAP]
    return [
        _with_outlined_letters(area, small)
        for area, count in groups
        if count >= 5
        and min(area.width, area.height) >= SMALLEST_DRAWING
        and sum(map(area.holds_middle_of, taken)) < 2
    ]


def _with_outlined_letters(drawing: Area, small: list[Area]) -> Area:
    """A plot that was an SVG has its labels drawn as strokes, a little apart from its axes."""
    letters = [area for area in small if area.width < 1.3 * drawing.width]
    for _ in range(2):  # the ticks, then what stands beyond them
        drawing = around([drawing, *(a for a in letters if a.is_within(LABEL_GAP, drawing))])
    return drawing


def _render(page: Any, graphic: Graphic, small: bool) -> bytes:
    """A picture keeps its own pixels where it can, and so has one fingerprint wherever it is."""
    page.set_rotation(0)  # areas are measured on the page before it is turned
    area = graphic.area
    size = graphic.pixels or (0, 0)
    kept = abs(size[0] * area.height - size[1] * area.width) < 0.2 * size[0] * area.height
    if small or not (kept and PREVIEW <= max(size) <= limits.PICTURE_SIDE):
        longest = min(max(*size, PREVIEW), limits.PICTURE_SIDE) if graphic.pixels else DRAWING
        scale = (PREVIEW if small else longest) / max(area.width, area.height)
        size = math.ceil(area.width * scale), math.ceil(area.height * scale)
    bitmap = pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_BGR)
    raw.FPDFBitmap_FillRect(bitmap, 0, 0, *size, 0xFFFFFFFF)
    # PDFium rounds a picture outwards, so aim a little inside the bitmap.
    across, down = (size[0] - 0.2) / area.width, (size[1] - 0.2) / area.height
    matrix = raw.FS_MATRIX(across, 0, 0, down, 0.1 - area.left * across, 0.1 - area.top * down)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, *size), 0)
    saved = io.BytesIO()
    bitmap.to_pil().save(saved, "PNG", compress_level=1)
    return saved.getvalue()


def _scan(page: Any) -> bytes:
    saved = io.BytesIO()
    picture = page.render(scale=SCAN / max(page.get_size())).to_pil()
    picture.convert("RGB").save(saved, "JPEG", quality=90)
    return saved.getvalue()
