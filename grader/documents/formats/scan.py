"""The picture of a page: its lines are read by OCR, and its plots are cut out."""

import io
import re
import statistics
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.documents.figures import LABEL
from grader.documents.formats.pages import (
    Area,
    PrintedLine,
    Sheet,
    around,
    blocks_of_pages,
    in_order,
    with_labels,
)
from grader.documents.model import Block, Unreadable
from grader.documents.pictures import open_picture
from grader.ocr.engine import ReadLine, read_page
from grader.ocr.layout import InkLayout, layout_of
from grader.ocr.plots import is_plot

PAGE_SIDE = 1800  # pixels
POINTS = 842
"""A page's longer side is taken for an A4 sheet's."""
LEGIBLE = 0.88
"""Under this mean confidence, a page is handwritten, blurred or upside down."""
TYPE_SIZE = 11
CUT_WORD = re.compile(r"(?<=[a-zé]{2})- (?=[a-zé]{2})")


def read_scan(data: bytes) -> list[Block]:
    """A picture that is only a plot comes back as one `picture` block with no data."""
    picture = open_picture(data, PAGE_SIDE)
    layout = layout_of(np.asarray(picture))
    if _is_only_a_plot(layout):
        return [Block("picture")]
    read = [line for line in read_page(np.asarray(picture)) if line.text.strip()]
    if read and not _is_legible(read):
        raise Unreadable("scanned")
    scale = POINTS / max(picture.size)
    sheet = Sheet(0, picture.width * scale, picture.height * scale)
    lines = _lines(read, sheet, scale)
    plots: list[tuple[Area, Block]] = []
    for drawing in _drawings(layout, sheet):
        if found := with_labels(drawing, lines):
            area, own = found
            lines = [line for line in lines if line not in own]
            plots.append((area, _cut_out(picture, area, sheet)))
    blocks = blocks_of_pages(list(in_order(_by_column(lines, sheet), plots)), 1)
    return [replace(block, text=CUT_WORD.sub("", block.text)) for block in blocks]


def _is_only_a_plot(layout: InkLayout) -> bool:
    """Its few lines of words are within the plot, but for a title and the name of an axis."""
    if not is_plot(layout):
        return False
    words = [line for line in layout.across if line.width > 4 * line.height]
    outside = [
        line
        for line in words
        if not any(body.top < line.top < body.bottom for body in layout.bodies)
    ]
    return len(outside) <= 3 and sum(line.width > 20 * line.height for line in words) < 3


def _is_legible(read: list[ReadLine]) -> bool:
    lengths = [len(line.text) for line in read]
    return bool(np.average([line.confidence for line in read], weights=lengths) >= LEGIBLE)


def _lines(read: list[ReadLine], sheet: Sheet, scale: float) -> list[PrintedLine]:
    """Headings are told by the width of their letters, which OCR gives better than their height."""
    if not read:
        return []
    widths = [float(np.ptp(line.corners[:, 0])) / len(line.text) for line in read]
    usual = statistics.median(w for w, line in zip(widths, read, strict=True) for _ in line.text)
    lines = []
    for width, (text, corners, _) in zip(widths, read, strict=True):
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        area = Area(*(scale * float(side) for side in (left, top, right, bottom)))
        wide = width > 1.18 * usual and not text[0].islower() and not LABEL.match(text)
        lines.append(PrintedLine(text.strip(), area, sheet, TYPE_SIZE, bold=wide))
    return lines


def _by_column(lines: list[PrintedLine], sheet: Sheet) -> list[PrintedLine]:
    """Lines come from top to bottom. On a page of two columns, the right one goes last."""
    right = [line for line in lines if line.area.left > 0.48 * sheet.width]
    if sum(len(line.text) for line in right) < sum(len(line.text) for line in lines) / 4:
        return _rejoined(lines)
    return _rejoined([line for line in lines if line not in right]) + _rejoined(right)


def _rejoined(lines: list[PrintedLine]) -> list[PrintedLine]:
    """OCR cuts a line at a wide space, as after a heading's number or between a table's cells."""
    rows: list[list[PrintedLine]] = []
    for line in lines:
        if rows and abs(line.area.bottom - rows[-1][-1].area.bottom) < 0.4 * line.area.height:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [
        max(row, key=lambda piece: len(piece.text))._replace(
            text=" ".join(piece.text for piece in sorted(row, key=lambda piece: piece.area.left)),
            area=around(piece.area for piece in row),
        )
        for row in rows
    ]


def _drawings(layout: InkLayout, sheet: Sheet) -> list[Area]:
    scale = sheet.width / layout.pixels.shape[1]
    areas = [
        Area(scale * body.left, scale * body.top, scale * body.right, scale * body.bottom)
        for body in layout.bodies
    ]
    return [
        area
        for area in areas
        if not any(other.width > area.width and other.holds_middle_of(area) for other in areas)
    ]


def _cut_out(page: Any, area: Area, sheet: Sheet) -> Block:
    """Its labels are read later, as any plot's are: the name of a y axis is misread on a page."""
    box = sheet.box(Area(area.left - 6, area.top - 6, area.right + 6, area.bottom + 6))
    saved = io.BytesIO()
    pixels = [share * side for share, side in zip(box, 2 * page.size, strict=True)]
    page.crop(pixels).save(saved, "JPEG", quality=90)
    return Block("picture", data=saved.getvalue(), box=box)
